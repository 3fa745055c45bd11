import type { InReview } from "#contracts";
import { LIMITS } from "../../../contracts/src/limits.ts";
import { api } from "../api.ts";
import { moment, t } from "../words/index.ts";
import { Field } from "./basics.tsx";
import { Decision, optionalNumber } from "./forms.tsx";

export const ReasonField = () => (
  <Field label={t.review.reason}>
    <textarea name="reason" rows={3} required maxLength={LIMITS.reasonChars} />
  </Field>
);

/** Why a run is paused, and the two ways on. */
export const ReviewChoice = ({
  run,
  onDecided,
}: {
  run: InReview;
  onDecided: () => Promise<void>;
}) => (
  <div class="stack">
    <p>
      {t.reason(run.review.reason)}{" "}
      <span class="soft">{t.review.until(moment(run.review.until))}</span>
    </p>
    <div class="row">
      <Decision
        look="primary"
        label={t.review.approve}
        title={t.review.approveTitle}
        confirm={t.review.approve}
        onConfirm={(fields) =>
          api
            .approve(run.id, {
              pause: run.review.pause,
              reason: fields("reason"),
              addBudgetUsd: optionalNumber(fields("add")),
            })
            .then(onDecided)
        }
      >
        <blockquote>{t.reason(run.review.reason)}</blockquote>
        <ReasonField />
        <Field label={t.review.addBudget}>
          <input name="add" type="number" min={0} step="any" />
        </Field>
      </Decision>
      <Decision
        danger
        label={t.review.reject}
        title={t.review.rejectTitle}
        confirm={t.review.reject}
        onConfirm={(fields) =>
          api.reject(run.id, { pause: run.review.pause, reason: fields("reason") }).then(onDecided)
        }
      >
        <ReasonField />
      </Decision>
    </div>
  </div>
);
