import { expect, it } from "vitest";
import { questionKeyOf } from "./question-key.ts";

const pairsIn = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => line.split(" | "));
const match = ([a, b]) => questionKeyOf(a) !== undefined && questionKeyOf(a) === questionKeyOf(b);

const REWORDED = pairsIn(`
Is customer data encrypted at rest? | Do you encrypt customer data at rest?
Is customer data encrypted at rest? | Is customer data at rest encrypted?
Do you have an incident response plan? | Is there an incident response plan in place?
Does your company maintain a risk register? | Do you have a risk register?
How long are invoices kept? | For how long do you retain invoices?
How often are access rights reviewed? | How frequently does your organization review access rights?
Do you conduct penetration tests every year? | Are pen tests performed annually?
Is multi-factor authentication (MFA) required for administrators? | Do you require MFA for administrators?
Please confirm whether backups are tested monthly. | Do you test backups once a month?
Are staff screened prior to hiring? | Do you screen employees before hiring?
Are logs kept for twelve months? | Do you retain logs for 12 months?
Where is customer data stored? | Where do you store customer data?
Do you log failed sign-ins? | Are failed sign-ins logged?
Which cloud providers do you use? | What cloud providers do you use?
¿Se cifran las copias de seguridad? | ¿Están cifradas las copias de seguridad?
¿Dispone su empresa de un plan de continuidad? | ¿Existe un plan de continuidad?
¿Cada cuánto se revisan los accesos? | ¿Con qué frecuencia revisan los accesos?
`);

const LOOK_ALIKE = pairsIn(`
Is data encrypted at rest? | Is data encrypted in transit?
Are logs kept for 30 days? | Are logs kept for 90 days?
Are logs kept for 30 days? | Are logs kept for 30 months?
Are employees screened? | Are contractors screened?
Are employees insured? | Are employers insured?
Is data shared with third parties? | Is data not shared with third parties?
Is data shared with third parties? | Isn't data shared with third parties?
Is data ever sold? | Is data never sold?
Are all laptops encrypted? | Are any laptops encrypted?
Are all laptops encrypted? | Are laptops encrypted?
Do you audit vendors? | Do vendors audit you?
Can customers audit vendors? | Can vendors audit customers?
Are contractors supervised by employees? | Do contractors supervise employees?
Do you review approved changes? | Do you approve reviewed changes?
Do you review access logs? | Do you log access reviews?
Do you maintain the servers? | Do you have servers?
Are you audited? | Do you audit?
Are you audited annually? | Do you audit annually?
Is access revoked before termination? | Is access revoked after termination?
Is data sent to the EU? | Is data sent from the EU?
Do you support TLS 1.2? | Do you support TLS 1.3?
Do you allow HTTP? | Do you allow HTTPS?
Do you use C++? | Do you use C#?
Is uptime > 99%? | Is uptime < 99%?
Do you have a data controller? | Do you have a data control?
Do you encrypt backups? | Will you encrypt backups?
Do you encrypt backups? | How do you encrypt backups?
Are backups tested? | Were backups tested?
Who approves changes? | When are changes approved?
Do you store our data? | Do you store your data?
Do you meet Annex A? | Do you meet the annex?
Are backups encrypted and signed? | Are backups encrypted or signed?
If yes, describe the process. | If yes, describe the process.
How often is it reviewed? | How often is it reviewed?
Please provide details. | Please provide details.
¿Se cifran los datos en reposo? | ¿Se cifran los datos en tránsito?
¿Se permite el acceso con contraseña? | ¿Se permite el acceso sin contraseña?
¿Se cierran los puertos? | ¿Se cierran las puertas?
¿Audita su empresa a los proveedores? | ¿Auditan los proveedores a su empresa?
`);

it("knows a question in other words", () => {
  expect(REWORDED.filter((pair) => !match(pair))).toEqual([]);
});

it("tells look-alike questions apart, and matches none that refers to another", () => {
  expect(LOOK_ALIKE.filter(match)).toEqual([]);
});
