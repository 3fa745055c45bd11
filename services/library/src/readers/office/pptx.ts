import { oneLine } from "#runtime";
import type { Block } from "../blocks.ts";
import { compose } from "../compose.ts";
import { single, unread, type Contents } from "../contents.ts";
import { blocksOf, textOf, type Draft } from "../markup/paragraphs.ts";
import { childOf, childrenOf, elementsIn, isTrue, type Element } from "../markup/tree.ts";
import { Archive, type Part } from "./archive.ts";
import { graphicDrafts, paragraphsIn } from "./drawings.ts";
import { hiddenNote, ONLY_PICTURES } from "./notes.ts";

/** What every slide repeats. */
const MARGINS = /^(?:sldNum|ftr|hdr|dt|sldImg)$/;

/** Each slide is a page, under its title, with the speaker's notes after it. */
export function readPptx(bytes: Buffer): Contents {
  const archive = new Archive(bytes);
  const main = archive.main("ppt/presentation.xml");
  const paths = archive.relations(main);
  const slides = childrenOf(childOf(archive.required(main, "presentation"), "sldIdLst"));
  const hidden: string[] = [];
  let hasPictures = false;
  const blocks = slides.flatMap(({ attributes }, index) => {
    const path = paths.get(attributes["r:id"]) ?? "";
    const [slide, page] = [archive.required(path, "sld"), index + 1];
    if (!isTrue(slide.attributes.show ?? "1")) {
      hidden.push(String(page));
      return [];
    }
    hasPictures ||= elementsIn(slide, "pic").length > 0;
    const part = { archive, relations: archive.relations(path) };
    return slideBlocks(slide, part, page).map((block) => ({ ...block, page }));
  });
  if (blocks.length === 0 && hasPictures) return unread(ONLY_PICTURES);
  const named = `slide${hidden.length > 1 ? "s" : ""} ${hidden.join(", ")}`;
  return single(compose(blocks), hiddenNote(hidden.length > 0 ? [named] : []));
}

function slideBlocks(slide: Element, part: Part, page: number): Block[] {
  const shapes = shapesIn(childOf(slide, "cSld", "spTree"));
  const titleShape = shapes.find((shape) => /^(?:title|ctrTitle)$/.test(roleOf(shape) ?? ""));
  const title = oneLine(textOf(paragraphsIn(childOf(titleShape, "txBody"))));
  const body = shapes.flatMap((shape) => (shape === titleShape ? [] : draftsOf(shape, part)));
  const notesPage = part.archive.xml(part.relations.get("notesSlide"));
  const notes = shapesIn(childOf(notesPage, "cSld", "spTree")).flatMap((shape) =>
    paragraphsIn(childOf(shape, "txBody")),
  );
  if (!title && body.length + notes.length === 0) return [];
  // A slide's title is often its finding, and a heading alone is never an answer.
  const words = title.split(" ").length;
  const states = /\s\p{Ll}{4}/u.test(title) && (words >= 6 || (words >= 4 && /\d/.test(title)));
  const notesHeading = { kind: "heading", level: 2, text: "Notes" } as const;
  return [
    { kind: "heading", level: 1, text: title || `Slide ${page}` },
    ...(states ? [{ kind: "paragraph", text: title } as const] : []),
    ...blocksOf(withoutBold(body)),
    ...(notes.length > 0 ? [notesHeading, ...blocksOf(withoutBold(notes))] : []),
  ];
}

/** On a slide, a bold line is as often a statement as a title. */
const withoutBold = (drafts: Draft[]) => drafts.map((draft) => ({ ...draft, bold: false }));

/** The shapes that are shown, in the order in which a screen reader takes them. */
function shapesIn(group: Element | undefined): Element[] {
  return childrenOf(group).flatMap((shape) => {
    if (shape.name === "AlternateContent") return shapesIn(childrenOf(shape)[0]);
    if (isTrue(childOf(childrenOf(shape)[0], "cNvPr")?.attributes.hidden)) return [];
    if (shape.name === "grpSp") return shapesIn(shape);
    return /^(?:sp|graphicFrame)$/.test(shape.name) && !MARGINS.test(roleOf(shape) ?? "")
      ? shape
      : [];
  });
}

/** What a placeholder is for. Other shapes have no role. */
function roleOf(shape: Element): string | undefined {
  const placeholder = childOf(childrenOf(shape)[0], "nvPr", "ph");
  return placeholder && (placeholder.attributes.type ?? "body");
}

const draftsOf = (shape: Element, part: Part): Draft[] =>
  shape.name === "sp"
    ? paragraphsIn(childOf(shape, "txBody"), /^(?:body|obj)$/.test(roleOf(shape) ?? ""))
    : graphicDrafts(childOf(shape, "graphic", "graphicData"), part);
