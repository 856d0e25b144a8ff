// The page without a key. A browser that has been let in before goes on to where its cookie counts.

const home = localStorage.getItem("home");
if (home && home !== location.pathname && (await fetch(home, { method: "HEAD" })).ok) location.replace(home + location.hash);

export {};
