// The scenes: kinds of question, each with its own weights.

import { h } from "../core/dom.js";
import { t } from "../core/language.js";
import { field } from "../parts/controls.js";
import { muted } from "../parts/messages.js";
import { Palette } from "../parts/score.js";

const CURVES = [
  ["", t("auto")],
  ["linear", t("linear")],
  ["logarithmic", t("logarithmic")],
];

export function scenes(inputs) {
  const { config } = inputs;
  const palette = new Palette(config);
  const form = ({ scene_id }, place) => {
    const at = (...keys) => ["scenes", place, ...keys];
    return h(
      "section",
      { class: "card", "aria-label": scene_id },
      h(
        "div",
        { class: "row spread" },
        h("h2", {}, scene_id),
        inputs.remover(scene_id, () => {
          const { bandit } = config.learning;
          bandit.presets = bandit.presets.filter((preset) => preset !== scene_id);
          config.scenes.splice(place, 1);
        }),
      ),
      h(
        "div",
        { class: "fields" },
        field(t("Name"), inputs.text(at("scene_name"))),
        field(t("Keywords"), inputs.list(at("scene_keywords"))),
        field(t("Priority"), inputs.number(at("priority"), { required: true })),
        field(t("Freshness curve"), inputs.choice(at("freshness"), CURVES)),
      ),
      h(
        "div",
        { class: "fields narrow" },
        config.dimensions.map(({ code }) =>
          field(palette.key(code), inputs.weight(at("weights", code))),
        ),
      ),
    );
  };
  const add = (scene_id) =>
    config.scenes.push({ scene_id, scene_keywords: [], priority: 0, weights: {} });
  return [
    muted(
      t(
        "A query with one of a scene's keywords gets its weights. Of several scenes, the highest priority wins.",
      ),
    ),
    config.scenes.map(form),
    inputs.adder(
      t("Id of a new scene"),
      config.scenes.map(({ scene_id }) => scene_id),
      add,
    ),
  ];
}
