import { Box, Text } from "ink";

/** Each text takes exactly one row of the screen, so that a view knows its height. */
export const Lines = ({ texts }: { texts: string[] }) => (
  <Box flexDirection="column">
    {texts.map((text, row) => (
      // biome-ignore lint/suspicious/noArrayIndexKey: a row of the screen has no identity but its position.
      <Text key={row} wrap="truncate-end">
        {text || " "}
      </Text>
    ))}
  </Box>
);
