import { useTitle } from "../hooks.ts";
import { Field, Notice } from "../parts/basics.tsx";
import { submitted } from "../parts/forms.tsx";
import { signIn } from "../session.ts";
import { t } from "../words/index.ts";

export function SignInPage({ refused }: { refused: boolean | undefined }) {
  useTitle(t.signIn.title);
  return (
    <form class="card stack sign-in" onSubmit={submitted((fields) => signIn(fields("token")))}>
      <h1>{t.signIn.title}</h1>
      <p class="soft">{t.signIn.how}</p>
      <pre>cotejo up{"\n"}cotejo tokens create --user NAME --role asker</pre>
      {refused && <Notice tone="bad">{t.signIn.refused}</Notice>}
      <Field label={t.signIn.token}>
        <input name="token" type="password" required pattern="\s*[!-~]+\s*" autocomplete="off" />
      </Field>
      <button class="primary">{t.signIn.title}</button>
    </form>
  );
}
