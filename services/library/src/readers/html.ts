import { parseHTML } from "linkedom";
import { defaultTreeAdapter, parse, serialize } from "parse5";
import type { Block } from "./blocks.ts";
import { compose } from "./compose.ts";
import { single, unread, type Contents } from "./contents.ts";
import { htmlDrafts } from "./markup/html-blocks.ts";
import { blocksOf } from "./markup/paragraphs.ts";
import { MAX_DEPTH, parseTree, TooDeep } from "./markup/tree.ts";

/** Finding the main content takes much longer with depth, so a deeper page is read whole. */
const MAX_SEARCHED_DEPTH = 80;
const MAX_STRUCK_RULES = 100;

/** What a page itself marks as no part of its content. */
const FURNITURE =
  "nav, body > footer, dialog, noscript, [role=navigation], [role=banner], " +
  "[role=contentinfo], [role=search], [role=dialog]";
const STRUCK = "del, s, strike, .line-through, .text-decoration-line-through";
const UNSEEN_STYLE = /line-through|display:\s*none|visibility:\s*hidden/i;

const OPTIONS = {
  // Defuddle would call other sites for some pages.
  useAsync: false,
  // These guess from names and wording, and would drop a disclaimer, an aside or a page in a form.
  removeExactSelectors: false,
  removePartialSelectors: false,
  removeContentPatterns: false,
  // This changes spacing and punctuation, and quotes must be the page's own.
  standardize: false,
};

type Page = ReturnType<typeof parseHTML>["document"];

export async function readHtml(html: string): Promise<Contents> {
  const { page, depth } = pageAsSeen(html);
  for (const element of page.querySelectorAll(FURNITURE)) element.remove();
  const { content, title } =
    depth > MAX_SEARCHED_DEPTH
      ? { content: page.toString(), title: page.querySelector("title")?.textContent ?? "" }
      : await (await import("defuddle/node")).Defuddle(page, "about:blank", OPTIONS);
  const document = compose(blocksIn(content), title);
  if (!document.text) {
    return unread("The page has no text. If scripts draw it, print it to PDF from a browser.");
  }
  return single(document);
}

/** All of some HTML that is not a whole page, such as a message or a table in Markdown. */
export const htmlBlocks = (html: string): Block[] => blocksIn(pageAsSeen(html).page.toString());

const blocksIn = (html: string) => blocksOf(htmlDrafts(parseTree(html, { html: true })));

/** The page without what is struck out or hidden, and with its form's values as text. */
function pageAsSeen(html: string) {
  const { whole, depth } = completed(html);
  const { document: page } = parseHTML(whole);
  for (const selector of [STRUCK, ...struckSelectorsOf(page)]) {
    for (const element of matching(page, selector)) element.remove();
  }
  for (const field of page.querySelectorAll("input, select")) {
    field.replaceWith(page.createTextNode(` ${valueOf(field)} `));
  }
  for (const element of page.querySelectorAll("body [style], body [hidden]")) {
    const isFolded = element.getAttribute("hidden") === "until-found";
    const isHidden = element.hasAttribute("hidden") && !isFolded;
    if (isHidden || UNSEEN_STYLE.test(element.getAttribute("style") ?? "")) element.remove();
  }
  return { page, depth };
}

/** With the tags that a page may leave out, which a browser supplies and linkedom does not. */
function completed(html: string) {
  let [open, depth] = [0, 0];
  const treeAdapter = {
    ...defaultTreeAdapter,
    onItemPush() {
      depth = Math.max(depth, ++open);
      if (depth > MAX_DEPTH) throw new TooDeep();
    },
    onItemPop() {
      open--;
    },
  };
  const whole = serialize(parse(html, { treeAdapter }));
  return { whole, depth };
}

/** Word and Google Docs export struck text as a class. */
function struckSelectorsOf(page: Page): string[] {
  const css = Array.from(page.querySelectorAll("style"), ({ textContent }) => textContent).join("");
  const rules = css.replace(/\/\*[^]*?(?:\*\/|$)|<!--|-->/g, "").split("}");
  const selectors = rules.flatMap((rule) => {
    const [selector = "", declarations = ""] = rule.split("{").slice(-2);
    return declarations.includes("line-through") ? selector.split(",") : [];
  });
  return selectors.slice(0, MAX_STRUCK_RULES);
}

function matching(page: Page, selector: string) {
  try {
    return page.querySelectorAll(selector);
  } catch {
    // A browser also passes over a selector that it does not know.
    return [];
  }
}

function valueOf(field: ReturnType<Page["createElement"]>): string {
  if (field.localName === "select")
    return field.querySelector("option[selected]")?.textContent ?? "";
  const type = field.getAttribute("type")?.toLowerCase() ?? "text";
  if (type === "checkbox" || type === "radio") return field.hasAttribute("checked") ? "☒" : "☐";
  const isTyped = /^(?:text|number|date|time|month|email|tel|url)$/.test(type);
  return isTyped && !field.hasAttribute("hidden") ? (field.getAttribute("value") ?? "") : "";
}
