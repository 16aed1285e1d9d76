// Messages that Kubernetes programs log as errors in the ordinary course of things, each with why it is harmless.
export const ENDS_A_REQUEST = /net\/http: abort Handler|^Observed a panic: .*abort Handler/;

const ROUTINE: [pattern: RegExp, why: string][] = [
  [
    /required revision has been compacted|too old resource version|resourceVersion for the provided watch is too old/,
    'A watch fell behind a compaction of etcd; its client lists again, as designed.',
  ],
  [
    /watch (?:of \S+ )?(?:ended|closed)|very short watch|unable to decode an event from the watch stream/,
    'A watch ended, and its client opens another.',
  ],
  [
    /the object has been modified|Operation cannot be fulfilled on/,
    'Two writers raced for one object; the loser tries again.',
  ],
  [
    /TLS handshake error from \S+ (?:EOF|read tcp|write tcp|$)|rejected connection.*EOF/,
    'A health check opened a connection and closed it without speaking TLS.',
  ],
  [
    /context canceled|use of closed network connection|broken pipe|http2: stream closed|client disconnected|transport is closing/,
    'The other side hung up first, as clients do when they are done or stopping.',
  ],
  [
    /could not find container|container \S+ not found|try to find container|No such container|ID does not exist|RemoveStaleState/i,
    'The kubelet asked about a container that had been removed already.',
  ],
  [
    /invalid capacity 0 on image filesystem|garbage collection failed once|unable to find data in memory cache|failed to get summary stats/,
    'The kubelet logs this until its first statistics are in.',
  ],
  [/client-side throttling|Throttling request took/, "The client's own rate limiter made it wait."],
  [/Dropped \d+ log messages in last/, "Open vSwitch's logger left out repeats of a message."],
  [/failed to initialize \S+ VIF plug provider/, 'ovn-controller says so at its start on any host without a SmartNIC.'],
  [/No files matching import glob pattern/, 'CoreDNS says so of each optional import that matches no file.'],
  [
    /^(?![^]*\b(?:fail|refus|cannot|unable|unsupported|no longer|has been removed))[^]*?(?:deprecat|will be removed in a future)/i,
    'It only warns of a future removal.',
  ],
  [
    /Neither --kubeconfig nor --master was specified|Use of insecure cipher|Using insecure, self-signed certificates|cipher is not supported for use with etcd|Skipping API \S+ because it has no resources|unrecognized feature gate|No (?:authentication|authorization)-kubeconfig provided|failed to initialize representor VIF plug provider/,
    'The program says so at every start, in well clusters too.',
  ],
  [
    /ignoring DaemonSet-managed Pods|deleting Pods (?:with local storage|not managed by|that declare no controller)/,
    'A drain says what its flags made it do.',
  ],
  [/^failed to acquire lease \S+$/, 'Another replica leads, and this one stands by.'],
  [/^(?:WARNING: )?version difference between client/, 'The client still works; it only warns of its age.'],
  [/would violate PodSecurity/, 'Pod Security only warns here; the object was accepted.'],
  [ENDS_A_REQUEST, 'Go uses this panic to end one request.'],
];

export function whyRoutine(message: string): string | undefined {
  return ROUTINE.find(([pattern]) => pattern.test(message))?.[1];
}
