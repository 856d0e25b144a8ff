// Light or dark: the system's choice, until the person makes their own.

import { byId } from "./dom.js";

const button = byId("theme");
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const system = () => (systemIsDark.matches ? "dark" : "light");
const other = () => ((localStorage.getItem("theme") ?? system()) === "dark" ? "light" : "dark");

function show() {
  document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
  button.textContent = other() === "dark" ? "Dark" : "Light";
  button.ariaLabel = `Switch to the ${other()} theme`;
}

button.addEventListener("click", () => {
  if (other() === system()) localStorage.removeItem("theme");
  else localStorage.setItem("theme", other());
  show();
});
systemIsDark.addEventListener("change", show);
show();
