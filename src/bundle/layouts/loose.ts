import type { Origin } from '../../model/origin.ts';

const DAEMON =
  /^(?:kubelet|crio|containerd|dockerd|etcd|kube-(?:apiserver|controller-manager|scheduler|proxy)|ovn-(?:controller|northd)|northd|ovs-vswitchd|ovsdb-server(?:-[ns]b)?|[ns]bdb|ovnkube(?:-node|-master|-controller)?|NetworkManager|chronyd|machine-config-daemon|bootkube|haproxy|keepalived|coredns)$/;
const GENERIC_FOLDER =
  /^(?:logs?|var|tmp|temp|run|inputs?|outputs?|out|data|files|artifacts|attachments|downloads|journals?|services|units|nodes?|hosts?|pods|containers|openvswitch|ovn|ovs|ovn-kubernetes|kubernetes|current|previous|old|new|before|after|good|bad)$/i;
const SUFFIXES = /(?:\.(?:log|txt|out|err|json|ya?ml|xml|md|journal|service)|_service)*(?:(?<=\.log)[.-]\d[\d-]*)?$/;
const CLUTTER = /(?:^|\/)(?:\.git\/|__MACOSX\/|\._[^/]*$|\.DS_Store$)/;

/** What version control and macOS leave beside the files of any layout. */
export function isClutter(path: string): boolean {
  return (path.startsWith('.') || path.includes('/.') || path.includes('__')) && CLUTTER.test(path);
}

/** A file that no layout knows. `path` is the part within the input: folders above that say nothing of nodes. */
export function looseOrigin(path: string): Origin {
  const [name = '', folder] = path.split('/').reverse();
  const origin: Origin = { layout: 'loose', content: /(?:junit|^TEST-|^e2e-).*\.xml$/i.test(name) ? 'junit' : 'text' };
  if (name === '-') return origin;
  origin.label = name.replace(SUFFIXES, '') || name;
  if (DAEMON.test(origin.label)) {
    origin.unit = origin.label;
    if (folder && !GENERIC_FOLDER.test(folder) && !DAEMON.test(folder)) origin.node = folder;
  }
  return origin;
}
