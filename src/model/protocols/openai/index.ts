import { dataEvent } from "../parts.ts";
import type { WireProtocol } from "../protocol.ts";
import { errorOf, openAiAt } from "./provider.ts";
import { fromStream, readReply, toStream, writeReply } from "./reply.ts";
import { readRequest } from "./request.ts";

/** OpenAI's chat completions, which most local servers and gateways speak too. */
export const protocol: WireProtocol = {
  ...openAiAt("/chat/completions"),
  answerWithoutModel: () => undefined,
  readRequest,
  writeReply,
  readReply,
  toStream,
  fromStream,
  // The stream ends in `[DONE]`, which is not JSON.
  isLastEvent: () => false,
  writeStreamError: (error) => [dataEvent({ error: errorOf(error) })],
  contextLengthError: {
    status: 400,
    code: "context_length_exceeded",
    message:
      "This model's maximum context length is 128000 tokens. However, your messages resulted in 130000 tokens. " +
      "Please reduce the length of the messages.",
  },
};
