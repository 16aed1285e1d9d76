import { LOG, type Layout } from './layout.ts';

// A log is called POD-CONTAINER, and both names hold dashes. The suffix that a controller gave the pod shows the seam:
// a ReplicaSet's hash and five letters, a StatefulSet's ordinal, or five letters alone.
const POD_ENDS = [
  /^(.+?-[b-df-hj-np-tv-xz24-9]{6,10}-[b-df-hj-np-tv-xz24-9]{5})-(.+)$/,
  /^(.+?-\d{1,3})-([a-z].*)$/,
  /^(.+?-[b-df-hj-np-tv-xz24-9]{5})-(.+)$/,
];

/** The hosted cluster whose own objects and logs lie under `hostedcluster-NAME/`, beside its management cluster's. */
export function hostedClusterOf(path: string): string | undefined {
  return /\/hostedcluster-([^/]+)\/(?:namespaces|cluster-scoped-resources)\//.exec(path)?.[1];
}

/** `hypershift dump cluster`. Its objects lie as in a must-gather; only the control plane's logs differ. */
export const hypershift: Layout = {
  name: 'hypershift',
  rules: [
    [
      /\/namespaces\/(?<namespace>[^/]+)\/core\/pods\/logs\/(?<name>[^/]+?)(?<previous>-previous)?\.log$/,
      ({ namespace, name = '', previous }) => {
        const [, pod, container] = POD_ENDS.map((pattern) => pattern.exec(name)).find(Boolean) ?? [];
        return {
          ...LOG,
          namespace,
          ...(pod ? { pod, container } : { label: name }),
          ...(previous && { previous: true }),
        };
      },
    ],
  ],
};
