// The verbs take a bundle and options and return an answer. None prints, or reads the environment or saved contexts.
export type { Reply, LongReply } from './reply.ts';
export { apiResources } from './reports/api-resources.ts';
export type { Bundle } from './store/bundle.ts';
export { xdgFolders } from './store/saved.ts';
export { openBundle } from './store/open.ts';
export { describe } from './verbs/describe.ts';
export { events } from './verbs/events.ts';
export { get } from './verbs/get.ts';
export { logs } from './verbs/logs.ts';
export { nodeLogs } from './verbs/node-logs.ts';
