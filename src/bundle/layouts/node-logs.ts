import { LOG, type Layout } from './layout.ts';

/** The kubelet's own files: `/var/log/pods` and `/var/log/containers`, on a node or inside another bundle. */
export const nodeLogs: Layout = {
  name: 'node-logs',
  rules: [
    [
      /\/(?<namespace>[a-z\d-]+)_(?<pod>[a-z\d.-]+)_[\da-f-]{32,36}\/(?<container>[^/]+)\/\d+\.log(?<rotated>\.[\d-]+)?$/,
      LOG,
    ],
    [/\/(?<pod>[a-z\d.-]+)_(?<namespace>[a-z\d-]+)_(?<container>[a-z\d-]+)-[\da-f]{64}\.log$/, LOG],
  ],
};
