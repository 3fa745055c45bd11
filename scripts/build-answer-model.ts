// Makes local mode's default model from its maker's safetensors, and prints its path.
import envPaths from "env-paths";
import { buildAnswerModel, readAnswerModelSettings, readLocalModelSettings } from "#local-models";
import { messageOf } from "#runtime";

try {
  const { cache } = envPaths("cotejo", { suffix: "" });
  const settings = readAnswerModelSettings({}, readLocalModelSettings(process.env, cache));
  console.log(await buildAnswerModel(settings, console.error));
} catch (error) {
  console.error(`The model could not be built. ${messageOf(error)}`);
  process.exit(3);
}
