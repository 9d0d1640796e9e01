import { Document, isScalar, visit } from "yaml";

export const YAML_STYLE = { lineWidth: 0, flowCollectionPadding: false } as const;

/** YAML as a person would write it: short lists of plain values on one line, and no value over several. */
export function toYaml(value: unknown): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar) && JSON.stringify(list).length <= 110;
    },
    Scalar(_, scalar) {
      if (/\p{Cc}|\$\{/u.test(String(scalar.value))) scalar.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString({ ...YAML_STYLE, doubleQuotedAsJSON: true }).trimEnd();
}
