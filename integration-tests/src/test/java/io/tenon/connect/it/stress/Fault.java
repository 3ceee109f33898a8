package io.tenon.connect.it.stress;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * What a round injects. Each is over when {@link FaultInjector#inject} returns, though its effects
 * are not.
 */
enum Fault {
  WORKER_KILLED,
  WORKER_FROZEN,
  WORKER_LEAVES,
  RECONFIGURED,
  BROKER_RESTARTED,
  DATABASE_RESTARTED,
  REGISTRY_RESTARTED,
  /** Whatever the tasks hold unwritten is lost with them. */
  ALL_WORKERS_KILLED_IN_AN_OUTAGE,
  CONNECTIONS_CUT,
  CONNECTIONS_SILENT,
  /** Cut, and then silent while the next connection is set up. */
  NEW_CONNECTIONS_SILENT,
  REPLIES_LOST,
  TABLES_ALTERED,
  BAD_RECORDS,
  TRANSACTIONS_ABORTED,
  PARTITIONS_ADDED,
  TOPIC_RECREATED,
  /** As a MySQL server is while it fails over. */
  DATABASE_READ_ONLY;

  static final List<Fault> ALL = List.of(values());

  /** For a short run. */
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

  /** Each kind once in a random order, and that so many times. */
  static List<Fault> shuffled(int times, List<Fault> kinds, Random random) {
    List<Fault> dealt = new ArrayList<>();
    for (int i = 0; i < times; i++) {
      dealt.addAll(kinds);
      Collections.shuffle(dealt.subList(i * kinds.size(), dealt.size()), random);
    }
    return dealt;
  }
}
