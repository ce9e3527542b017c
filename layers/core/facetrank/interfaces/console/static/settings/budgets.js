// How much web text may be handed out, and what it costs.

import { h } from "../core/dom.js";
import { t } from "../core/language.js";
import { card, field, table } from "../parts/controls.js";
import { muted } from "../parts/messages.js";
import { labelled } from "./inputs.js";

const BUILT_IN = ["vip", "standard", "trial"]; // the server would put them back
const TOKENS = { min: 0, placeholder: t("no limit") };
const PRICE = { min: 0, step: "any", required: true };
const HEADINGS = [t("Tier"), t("For a session"), t("For a user's day"), t("Remove")];

export function budgets(inputs) {
  const { tiers, default_tier } = inputs.config.spending.budgets;
  const names = Object.keys(tiers);
  const at = (...keys) => ["spending", "budgets", ...keys];
  const row = (name) =>
    labelled(name, HEADINGS, [
      h("b", {}, name),
      inputs.number(at("tiers", name, "session"), TOKENS),
      inputs.number(at("tiers", name, "day"), TOKENS),
      ![...BUILT_IN, default_tier].includes(name) && inputs.remover(name, () => delete tiers[name]),
    ]);
  return [
    card(
      t("Budgets"),
      muted(t("In tokens of web text. The knowledge base is never limited.")),
      inputs.check(at("enabled"), t("Enforce the budgets")),
      table(t("Budgets"), HEADINGS, names.map(row)),
      inputs.adder(
        t("Name of a new tier"),
        names,
        (name) => (tiers[name] = { session: null, day: null }),
      ),
      h(
        "div",
        { class: "fields" },
        field(
          t("Default tier"),
          inputs.choice(
            at("default_tier"),
            names.map((name) => [name, name]),
          ),
        ),
        field(t("For everyone's day"), inputs.number(at("deployment_day"), TOKENS)),
      ),
    ),
    card(
      t("Prices, in dollars"),
      h(
        "div",
        { class: "fields" },
        field(t("A web call"), inputs.number(["spending", "prices", "web_call"], PRICE)),
        field(t("A token"), inputs.number(["spending", "prices", "token"], PRICE)),
      ),
    ),
  ];
}
