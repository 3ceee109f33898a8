package io.tenon.connect.benchmarks;

import io.tenon.connect.localstack.Topics;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A filled topic of one partition, and the table that it must give. */
final class Workload {
  /** The scale at which a workload runs in a small heap. */
  static final int LARGE = 10;

  private static final int PAGE = 300_000;
  private static final int RECORDS = 600_000;
  private static final int ABSENT = -1;

  private final Kind kind;
  private final String topic;
  private final int records;
  private final int[] lastSeqOfKey;
  private int lastKey;

  enum Kind {
    /** Each record has a new key. */
    DISTINCT,
    /** Ten records for each key, chosen uniformly, and 5% of them tombstones. */
    CHANGELOG;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  Workload(Kind kind, int scale, Topics topics) {
    this.kind = kind;
    topic = kind + "-x" + scale;
    records = RECORDS * scale;
    lastSeqOfKey = new int[kind == Kind.DISTINCT ? records : records / 10];
    Arrays.fill(lastSeqOfKey, ABSENT);
    fill(topics);
  }

  String topic() {
    return topic;
  }

  int records() {
    return records;
  }

  /** Finds a row once the last record has been written. */
  String endQuery(String table) {
    return "SELECT 1 FROM " + table + " WHERE id = " + lastKey + " AND seq = " + (records - 1);
  }

  /** Compares every column of every row with the model. */
  boolean isResult(Function<String, List<String>> database, String table) {
    long missing = IntStream.of(lastSeqOfKey).filter(seq -> seq != ABSENT).count();
    for (int first = 0; first < lastSeqOfKey.length; first += PAGE) {
      for (String text :
          database.apply(
              "SELECT * FROM " + table + " WHERE id >= " + first + " AND id < " + (first + PAGE))) {
        Order row = Order.parse(text);
        if (!row.equals(Order.of(row.id(), lastSeqOfKey[(int) row.id()]))) {
          return false;
        }
        missing--;
      }
    }
    return missing == 0;
  }

  private void fill(Topics topics) {
    topics.create(topic, 1);
    SplittableRandom random = new SplittableRandom(1);
    for (int seq = 0; seq < records; seq++) {
      lastKey = kind == Kind.DISTINCT ? seq : random.nextInt(lastSeqOfKey.length);
      boolean tombstone = kind == Kind.CHANGELOG && random.nextInt(20) == 0 && seq < records - 1;
      lastSeqOfKey[lastKey] = tombstone ? ABSENT : seq;
      topics.send(topic, Order.key(lastKey), tombstone ? null : Order.of(lastKey, seq).json());
    }
    topics.flush();
  }
}
