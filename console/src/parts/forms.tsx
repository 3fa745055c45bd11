import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "../hooks.ts";
import { Store, useStore } from "../store.ts";
import { t } from "../words/index.ts";
import { Failure, type Parent } from "./basics.tsx";

/** A form's fields by name, trimmed. One that is absent is empty. */
export type Fields = (name: string) => string;

export function fieldsOf(form: HTMLFormElement | null): Fields {
  const data = new FormData(form ?? undefined);
  return (name) => {
    const value = data.get(name);
    return typeof value === "string" ? value.trim() : "";
  };
}

/** A handler that keeps the browser from sending the form itself. */
export const submitted =
  (handle: (fields: Fields) => void) => (event: Event & { currentTarget: HTMLFormElement }) => {
    event.preventDefault();
    handle(fieldsOf(event.currentTarget));
  };

export const optionalNumber = (text: string) => (text ? Number(text) : undefined);

export function Modal(props: Parent & { title: string; wide?: boolean; onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing, unlike removing, hands the focus back.
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      class={props.wide ? "wide" : ""}
      aria-labelledby={titleId}
      onClose={props.onClose}
    >
      <h2 id={titleId}>{props.title}</h2>
      {props.children}
    </dialog>
  );
}

interface DecisionProps extends Parent {
  readonly title: string;
  readonly confirm: string;
  readonly danger?: boolean;
  readonly onConfirm: (fields: Fields) => Promise<unknown>;
}

/** A form in a dialog, which stays open with its input if the server refuses. */
export function DecisionDialog(props: DecisionProps & { onClose: () => void }) {
  const { busy, error, run } = useAction();
  return (
    <Modal title={props.title} onClose={props.onClose}>
      <form
        class="stack"
        onSubmit={submitted((fields) => run(() => props.onConfirm(fields).then(props.onClose)))}
      >
        {props.children}
        <Failure error={error} />
        <div class="row end">
          <button type="button" onClick={props.onClose}>
            {t.cancel}
          </button>
          <button class={props.danger ? "danger" : "primary"} disabled={busy}>
            {busy ? t.working : props.confirm}
          </button>
        </div>
      </form>
    </Modal>
  );
}

const asked = new Store<DecisionProps | undefined>(undefined);

/**
 * The dialog that a `Decision` opened, as it was then. It stands apart from its button, so that it
 * keeps what was typed when the page changes under it, and decides only on what its reader saw.
 */
export function OpenDecision() {
  const props = useStore(asked);
  useLayoutEffect(() => () => asked.set(undefined), []);
  const close = () => asked.value === props && asked.set(undefined);
  return props ? <DecisionDialog {...props} onClose={close} /> : null;
}

/** A button that asks before it acts. */
export const Decision = (
  props: DecisionProps & { label: ComponentChildren; look?: string; hint?: string },
) => (
  <button
    type="button"
    class={props.look ?? ""}
    title={props.hint}
    aria-label={props.hint}
    onClick={() => asked.set(props)}
  >
    {props.label}
  </button>
);

interface PickerProps extends Parent {
  readonly kind: "file" | "files" | "folder";
  readonly accept?: string;
  readonly look?: string;
  readonly disabled?: boolean;
  readonly onPick: (files: File[]) => void;
}

export function FilePicker({ kind, accept, look = "", disabled, onPick, children }: PickerProps) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" class={look} disabled={disabled} onClick={() => input.current?.click()}>
        {children}
      </button>
      <input
        hidden
        ref={input}
        type="file"
        accept={accept}
        multiple={kind !== "file"}
        {...(kind === "folder" && { webkitdirectory: true })}
        onChange={({ currentTarget }) => {
          onPick([...(currentTarget.files ?? [])]);
          // Or picking the same file again would be no change.
          currentTarget.value = "";
        }}
      />
    </>
  );
}

export const Options = ({ of }: { of: Record<string, string> }) => (
  <>
    {Object.entries(of).map(([value, label]) => (
      <option key={value} value={value}>
        {label}
      </option>
    ))}
  </>
);
