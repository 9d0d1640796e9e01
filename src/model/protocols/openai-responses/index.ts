import { openAiAt } from "../openai/provider.ts";
import type { WireProtocol } from "../protocol.ts";
import { namesOf, readReply, writeReply } from "./reply.ts";
import { readRequest } from "./request.ts";
import { fromStream, isLastEvent, toStream, writeStreamError } from "./stream.ts";

/** OpenAI's Responses API. */
export const protocol: WireProtocol = {
  ...openAiAt("/responses"),
  answerWithoutModel: (path, tokens) =>
    path.endsWith("/responses/input_tokens") ? { object: "response.input_tokens", input_tokens: tokens } : undefined,
  readRequest,
  writeReply,
  readReply,
  namesOf,
  toStream,
  fromStream,
  isLastEvent,
  writeStreamError,
  contextLengthError: {
    status: 400,
    code: "context_length_exceeded",
    message: "Your input exceeds the context window of this model. Please adjust your input and try again.",
  },
};
