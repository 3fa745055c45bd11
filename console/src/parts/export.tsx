import pLimit from "p-limit";
import { EXTENSIONS, exportResults, type Archive, type ExportFormat } from "#exports";
import { api, textOf, traceOf } from "../api.ts";
import { isNotFound } from "../http.ts";
import { language, t } from "../words/index.ts";
import { Icon, Notice } from "./basics.tsx";
import { Decision } from "./forms.tsx";

const FORMATS = ["html", "markdown", "csv", "bundle"] as const satisfies ExportFormat[];
const LINK_LIFE_MS = 60_000;

const archive: Archive = {
  traceOf,
  textOf: (snapshot) =>
    textOf({ snapshot }).catch((error: unknown) => {
      if (isNotFound(error)) return undefined;
      throw error;
    }),
};

async function download(ids: readonly string[], name: string, format: ExportFormat) {
  const runs = await pLimit(4).map(ids, (id) => api.run(id));
  // Excel divides cells with semicolons wherever numbers have a decimal comma.
  const semicolons = (0.5).toLocaleString(navigator.language).includes(",");
  const content = await exportResults(
    runs.flatMap(({ result }) => result ?? []),
    { format, language: language.value, semicolons },
    archive,
  );
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = `cotejo-${name}.${EXTENSIONS[format]}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), LINK_LIFE_MS);
}

export function Export(props: { ids: readonly string[]; name: string; unfinished?: number }) {
  const { ids, name, unfinished = 0 } = props;
  const usual = ids.length > 1 ? "csv" : "html";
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
        download(ids, name, FORMATS.find((f) => f === fields("format")) ?? usual)
      }
    >
      {FORMATS.map((format) => (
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
