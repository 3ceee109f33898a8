package io.tenon.connect.campaign;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * What a round injects. Each is over when {@link Faults#inject} returns, though its effects are
 * not.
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
  REPLIES_LOST,
  TABLES_ALTERED,
  BAD_RECORDS;

  /** Each kind once in a random order, then again, and so on. */
  static List<Fault> deal(int count, Random random) {
    List<Fault> dealt = new ArrayList<>();
    while (dealt.size() < count) {
      List<Fault> deck = new ArrayList<>(List.of(values()));
      Collections.shuffle(deck, random);
      dealt.addAll(deck);
    }
    return dealt.subList(0, count);
  }
}
