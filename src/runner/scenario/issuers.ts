/** The scenario's own authorisation servers by their URL, each with the claims to put in a client's tokens by its id. */
export const ownIssuers = () => new Map<string, Map<string, Record<string, unknown>>>();
