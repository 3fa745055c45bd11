// Word and PDF files. They are apart from `#exports`, which the console loads in a browser.
export { toDocx } from "./docx.ts";
export { toPdf } from "./pdf.ts";
