import MarkdownIt from "markdown-it";

function parser() {
  const one = new MarkdownIt({ html: true, linkify: true });
  // "policy.md" is a file, although .md is also a country's domain.
  one.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
  // Nothing is rendered, so no address is unsafe, and each must stay as it was written.
  one.validateLink = () => true;
  one.normalizeLink = (address) => address;
  return one;
}

export const markdown = parser();
/** An answer may not be Markdown at all, so no indent, underline or tag may hide a sentence. */
export const looseMarkdown = parser().disable([
  "code",
  "lheading",
  "html_block",
  "reference",
  "linkify",
  "autolink",
]);

/** Other words in angle brackets, such as "<Enter>", are part of what an answer says. */
export const LAYOUT_TAG =
  /<\/?(?:a|b|i|u|s|p|br|hr|em|strong|su[bp]|span|div|mark|code|img|[ou]l|li|h\d|t[dhr]|table)(?:[ /][^<>]{0,500})?>/;

export type Token = ReturnType<typeof markdown.parse>[number];

/** What a citation leads to. */
export type Target =
  | {
      /** A URL, or a path from the report's folder. */
      readonly address: string;
      /** A link must lead to a file. A bare name may also be that of a document in the library. */
      readonly linked: boolean;
    }
  | { readonly broken: string };

export const hrefOf = ({ type, content, attrs }: Token): string | undefined =>
  type === "link_open"
    ? String(attrs?.find(([name]) => name === "href")?.[1] ?? "")
    : type === "html_inline"
      ? /^<a\s[^>]*?href=["']([^"']*)/i.exec(content)?.[1]
      : undefined;

/** A place in the report itself, or an email address, is no source. */
export const leadsToSource = (href: string) => !/^(#|mailto:|tel:|$)/i.test(href);
