// The part of highlight.js that syntax.js uses. `make highlighter` puts the library beside this file.

declare const highlighter: {
  getLanguage(name: string): object | undefined;
  highlight(code: string, options: { language: string; ignoreIllegals: boolean }): { value: string };
};
export default highlighter;
