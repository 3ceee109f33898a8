package io.tenon.connect.it.stress;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * The faults that a campaign injects. Each fault has ended when {@link FaultInjector#inject}
 * returns, although the connectors may still be recovering.
 */
enum Fault {
  WORKER_KILLED,
  WORKER_FROZEN,
  WORKER_LEAVES,
  RECONFIGURED,
  BROKER_RESTARTED,
  DATABASE_RESTARTED,
  REGISTRY_RESTARTED,
  /** The records that the tasks have buffered are lost with the workers. */
  ALL_WORKERS_KILLED_IN_AN_OUTAGE,
  CONNECTIONS_CUT,
  CONNECTIONS_SILENT,
  /** The connections are closed, and the next connection goes silent during its setup. */
  NEW_CONNECTIONS_SILENT,
  REPLIES_LOST,
  TABLES_ALTERED,
  BAD_RECORDS,
  TRANSACTIONS_ABORTED,
  PARTITIONS_ADDED,
  TOPIC_RECREATED,
  /** A MySQL server is read-only while it fails over. */
  DATABASE_READ_ONLY;

  static final List<Fault> ALL = List.of(values());

  /** The faults of the short campaign. */
  static final List<Fault> QUICK =
      List.of(
          WORKER_KILLED,
          WORKER_FROZEN,
          CONNECTIONS_SILENT,
          NEW_CONNECTIONS_SILENT,
          REPLIES_LOST,
          TABLES_ALTERED,
          PARTITIONS_ADDED,
          TOPIC_RECREATED);

  /** Returns {@code times} rounds, each of which has every kind once, in random order. */
  static List<Fault> shuffled(int times, List<Fault> kinds, Random random) {
    List<Fault> dealt = new ArrayList<>();
    for (int i = 0; i < times; i++) {
      dealt.addAll(kinds);
      Collections.shuffle(dealt.subList(i * kinds.size(), dealt.size()), random);
    }
    return dealt;
  }
}
