import {
  EXTENSIONS,
  exportResults,
  type Archive,
  withChangedSources,
  type ExportFormat,
  type ShownResult,
} from "#exports";
import { api, textOf, traceOf } from "../api.ts";
import { isNotFound } from "../http.ts";
import { language, t } from "../words/index.ts";
import { Icon, Notice } from "./basics.tsx";
import { Decision } from "./forms.tsx";

const FORMATS = ["html", "markdown", "csv", "xlsx", "bundle"] as const satisfies ExportFormat[];
/** The gateway makes these, for one run. */
const PRINTED = ["docx", "pdf"] as const;
type Format = ExportFormat | (typeof PRINTED)[number];
const LINK_LIFE_MS = 60_000;

const archive: Archive = {
  traceOf,
  textOf: (snapshot) =>
    textOf({ snapshot }).catch((error: unknown) => {
      if (isNotFound(error)) return undefined;
      throw error;
    }),
};

async function download(results: readonly ShownResult[], name: string, format: Format) {
  if (format === "docx" || format === "pdf") {
    const file = await api.printed(results[0]?.id ?? "", { format, language: language.value });
    return save(file, `cotejo-${name}.${format}`);
  }
  // Excel divides cells with semicolons wherever numbers have a decimal comma.
  const semicolons = (0.5).toLocaleString(navigator.language).includes(",");
  const content = await exportResults(
    await withChangedSources(results, api.standing),
    { format, language: language.value, semicolons },
    archive,
  );
  save(content, `cotejo-${name}.${EXTENSIONS[format]}`);
}

export function save(content: BlobPart, name: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), LINK_LIFE_MS);
}

export function Export(props: {
  results: readonly ShownResult[];
  name: string;
  unfinished?: number;
}) {
  const { results, name, unfinished = 0 } = props;
  const isReport = results.some(({ sections }) => sections);
  const usual = results.length > 1 ? "csv" : isReport ? "docx" : "html";
  const formats: Format[] = [
    ...(results.length === 1 ? PRINTED : []),
    ...FORMATS.filter((format) => !isReport || (format !== "csv" && format !== "xlsx")),
  ];
  return (
    <Decision
      label={
        <>
          <Icon name="download" />
          {t.export.title}
        </>
      }
      title={t.export.title}
      confirm={t.export.download}
      onConfirm={(fields) =>
        download(results, name, formats.find((f) => f === fields("format")) ?? usual)
      }
    >
      {formats.map((format) => (
        <label class="choice" key={format}>
          <input type="radio" name="format" value={format} defaultChecked={format === usual} />
          <b>{t.export[format].name}</b>
          <span class="soft">{t.export[format].use}</span>
        </label>
      ))}
      {unfinished > 0 && <Notice tone="warn">{t.export.unfinished(unfinished)}</Notice>}
    </Decision>
  );
}
