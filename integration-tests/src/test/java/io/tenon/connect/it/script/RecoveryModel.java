package io.tenon.connect.it.script;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/**
 * The records that {@link SqlRecoveryIT} sends, and the tables that its script must make of them.
 */
final class RecoveryModel {
  static final String SCRIPT =
      """
      CREATE STREAM changes (n INT, at BIGINT) WITH (KAFKA_TOPIC='$in', VALUE_FORMAT='JSON', TIMESTAMP='at');
      CREATE TABLE latest (id STRING PRIMARY KEY, n INT) WITH (KAFKA_TOPIC='$in', VALUE_FORMAT='JSON');
      CREATE TABLE $events WITH (FORMAT='JSON') AS SELECT COUNT(*) AS events FROM changes;
      CREATE TABLE $groups WITH (FORMAT='JSON') AS SELECT n % 3 AS g, SUM(n) AS total, MAX(n) AS most FROM latest GROUP BY n % 3;
      CREATE VIEW visits AS SELECT n % 9 AS g, COUNT(*) AS size FROM changes WINDOW SESSION (10 MILLISECONDS) GROUP BY n % 9;
      CREATE TABLE $sessions WITH (FORMAT='JSON') AS SELECT COUNT(*) AS sessions, SUM(size * size) AS squares FROM visits;
      CREATE TABLE $pairs WITH (FORMAT='JSON') AS SELECT COUNT(*) AS pairs
        FROM changes a JOIN changes b WITHIN 10 MILLISECONDS ON a.n % 9 = b.n % 9;
      CREATE TABLE $joined AS SELECT a.id, b.n AS n FROM latest a JOIN latest b ON CAST(a.n % 500 AS STRING) = b.id;
      """;

  private static final int KEYS = 500;
  private static final int GAP = 10;

  private final Random random = new Random(1);
  private final Map<Integer, Integer> rows = new HashMap<>();
  private final Map<Integer, List<Long>> times = new HashMap<>();
  private long now;

  /** Gives the key and the value of the next record. */
  void next(BiConsumer<String, String> sender) {
    int key = random.nextInt(KEYS);
    Integer number = random.nextInt(10) == 0 ? null : random.nextInt(100_000);
    rows.compute(key, (same, former) -> number);
    long time = ++now + random.nextInt(30);
    if (number != null) {
      times.computeIfAbsent(number % 9, first -> new ArrayList<>()).add(time);
    }
    sender.accept(
        Integer.toString(key), number == null ? null : "{'n':" + number + ",'at':" + time + "}");
  }

  /** Returns the sorted rows of each result's topic. */
  Map<String, List<String>> tables() {
    times.values().forEach(Collections::sort);
    return Map.of(
        "$events",
            List.of("1 {'events':" + times.values().stream().mapToInt(List::size).sum() + "}"),
        "$groups", groups(),
        "$sessions", List.of(sessions()),
        "$pairs", List.of("1 {'pairs':" + pairs() + "}"),
        "$joined",
            rows.entrySet().stream()
                .filter(row -> rows.containsKey(row.getValue() % KEYS))
                .map(row -> row.getKey() + " {'n':" + rows.get(row.getValue() % KEYS) + "}")
                .sorted()
                .toList());
  }

  private List<String> groups() {
    return rows.values().stream()
        .collect(Collectors.groupingBy(n -> n % 3, TreeMap::new, Collectors.summarizingInt(n -> n)))
        .entrySet()
        .stream()
        .map(
            group ->
                "%d {'total':%d,'most':%d}"
                    .formatted(
                        group.getKey(), group.getValue().getSum(), group.getValue().getMax()))
        .toList();
  }

  private String sessions() {
    long sessions = 0;
    long squares = 0;
    for (List<Long> group : times.values()) {
      int start = 0;
      for (int i = 1; i <= group.size(); i++) {
        if (i == group.size() || group.get(i) - group.get(i - 1) > GAP) {
          sessions++;
          squares += (long) (i - start) * (i - start);
          start = i;
        }
      }
    }
    return "1 {'sessions':" + sessions + ",'squares':" + squares + "}";
  }

  /** Each row matches itself, and two rows match in both orders. */
  private long pairs() {
    long pairs = 0;
    for (List<Long> group : times.values()) {
      int first = 0;
      for (int i = 0; i < group.size(); i++) {
        while (group.get(i) - group.get(first) > GAP) {
          first++;
        }
        pairs += 1 + 2L * (i - first);
      }
    }
    return pairs;
  }
}
