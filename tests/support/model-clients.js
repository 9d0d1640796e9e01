// Each provider's official client, behind one interface.
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";

export const TOOL = {
  name: "lookup",
  description: "Looks a word up.",
  schema: { type: "object", properties: { word: { type: "string" } }, required: ["word"], additionalProperties: false },
};
export const SYSTEM = "Be brief.";

const { name, description, schema } = TOOL;
const openai = (url) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "none", maxRetries: 0 });
export const gemini = (baseUrl) => new GoogleGenAI({ apiKey: "none", vertexai: false, httpOptions: { baseUrl } });

export async function collect(stream) {
  const items = [];
  for await (const item of await stream) items.push(item);
  return items;
}

/**
 * `send` gives what the client makes of a reply, and `read` its text, calls and reason to stop. `answer` gives the
 * entries that follow it in the history.
 */
export const CLIENTS = {
  anthropic: {
    opening: (content) => ({ role: "user", content }),
    send(url, messages, stream) {
      const client = new Anthropic({ baseURL: url, apiKey: "none", maxRetries: 0 }).messages;
      const tools = [{ name, description, input_schema: schema }];
      const body = { model: "m", max_tokens: 2000, thinking: { type: "adaptive" }, system: SYSTEM, tools, messages };
      return stream ? client.stream(body).finalMessage() : client.create(body);
    },
    read: ({ content, stop_reason }) => ({
      text: content.map(({ text }) => text ?? "").join(""),
      calls: content.filter(({ type }) => type === "tool_use").map(({ id, input }) => ({ id, input })),
      stop: stop_reason,
    }),
    answer: ({ content }, results) => [
      { role: "assistant", content },
      {
        role: "user",
        content: results.map(({ id, text }) => ({ type: "tool_result", tool_use_id: id, content: text })),
      },
    ],
  },
  openai: {
    opening: (content) => ({ role: "user", content }),
    send(url, history, stream) {
      const { completions } = openai(url).chat;
      const tools = [{ type: "function", function: { name, description, parameters: schema } }];
      const body = { model: "m", tools, messages: [{ role: "system", content: SYSTEM }, ...history] };
      if (!stream) return completions.create(body);
      return completions.stream({ ...body, stream_options: { include_usage: true } }).finalChatCompletion();
    },
    read: ({ choices: [{ message, finish_reason }] }) => ({
      text: message.content ?? "",
      calls: (message.tool_calls ?? []).map(({ id, function: call }) => ({ id, input: parsed(call.arguments) })),
      stop: finish_reason,
    }),
    answer: ({ choices: [{ message }] }, results) => [
      message,
      ...results.map(({ id, text }) => ({ role: "tool", tool_call_id: id, content: text })),
    ],
  },
  "openai-responses": {
    opening: (content) => ({ role: "user", content }),
    send(url, input, stream) {
      const tools = [{ type: "function", name, description, parameters: schema }];
      const body = { model: "m", instructions: SYSTEM, store: false, tools, input };
      return stream ? openai(url).responses.stream(body).finalResponse() : openai(url).responses.create(body);
    },
    read: ({ output, output_text, status, incomplete_details }) => ({
      text: output_text,
      calls: output
        .filter(({ call_id }) => call_id)
        .map((call) => ({ id: call.call_id, input: parsed(call.arguments) })),
      stop: incomplete_details?.reason ?? status,
    }),
    answer: ({ output }, results) => [
      ...output,
      ...results.map(({ id, text }) => ({ type: "function_call_output", call_id: id, output: text })),
    ],
  },
  gemini: {
    opening: (text) => ({ role: "user", parts: [{ text }] }),
    async send(url, contents, stream) {
      const tools = [{ functionDeclarations: [{ name, description, parametersJsonSchema: schema }] }];
      const body = { model: "gemini-3-flash", contents, config: { systemInstruction: SYSTEM, tools } };
      const { models } = gemini(url);
      const chunks = stream ? await collect(models.generateContentStream(body)) : [await models.generateContent(body)];
      return chunks.map(({ sdkHttpResponse, ...chunk }) => chunk);
    },
    read(chunks) {
      const parts = chunks.flatMap(({ candidates }) => candidates[0].content?.parts ?? []);
      return {
        text: parts.map(({ text, thought }) => (!thought && text) || "").join(""),
        calls: parts.flatMap(({ functionCall: call }) => (call ? { id: call.id, input: call.args } : [])),
        stop: chunks.at(-1).candidates[0].finishReason,
      };
    },
    answer: (chunks, results) => [
      ...chunks.map(({ candidates }) => candidates[0].content),
      {
        role: "user",
        parts: results.map(({ id, text }) => ({ functionResponse: { id, name, response: { output: text } } })),
      },
    ],
  },
};

function parsed(json) {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}

export const define = ({ word }) => `${word} is a bird`;

/** One request, and what the client reads in its reply. */
export async function ask(backend, { url }, { stream = false, prompt = "Define heron." } = {}) {
  const client = CLIENTS[backend];
  return client.read(await client.send(url, [client.opening(prompt)], stream));
}

/** Answers the model's calls until it has none, and gives its last words. `tamper` may change the history. */
export async function converse(backend, { url }, { stream = false, tamper = (history) => history } = {}) {
  const client = CLIENTS[backend];
  const history = [client.opening("Define heron.")];
  for (;;) {
    const reply = await client.send(url, tamper(structuredClone(history)), stream);
    const { text, calls } = client.read(reply);
    if (calls.length === 0) return text;
    history.push(
      ...client.answer(
        reply,
        calls.map(({ id, input }) => ({ id, text: define(input) })),
      ),
    );
  }
}

/** Each backend, whole and streamed. */
export const EVERY_WAY = Object.keys(CLIENTS).flatMap((backend) =>
  [false, true].map((stream) => ({ backend, stream })),
);

const saying = (content) => ({ model: "m", messages: [{ role: "user", content }] });

/** The least request of each backend, as its path and body. */
export const BARE = {
  anthropic: (stream) => ["/v1/messages", { ...saying("hi"), max_tokens: 9, stream }],
  openai: (stream) => ["/v1/chat/completions", { ...saying("hi"), stream }],
  "openai-responses": (stream) => ["/v1/responses", { model: "m", input: "hi", stream }],
  gemini: (stream) => [
    `/v1beta/models/m:${stream ? "streamGenerateContent?alt=sse" : "generateContent"}`,
    { contents: [{ parts: [{ text: "hi" }] }] },
  ],
};

/** Sends that request with `extra` in its body, through no SDK. */
export function post(backend, { url }, extra, { stream = false, ...init } = {}) {
  const [path, body] = BARE[backend](stream);
  return fetch(url + path, { method: "POST", body: JSON.stringify({ ...body, ...extra }), ...init });
}
