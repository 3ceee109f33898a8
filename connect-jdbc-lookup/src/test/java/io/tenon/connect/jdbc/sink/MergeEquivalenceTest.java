package io.tenon.connect.jdbc.sink;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.jdbc.Engine;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/**
 * With versions and merge functions too, any batches give the table that a model gives one change
 * at a time.
 */
class MergeEquivalenceTest {
  private static final List<String> COLUMNS = List.of("a", "b", "c", "n");

  private record Setup(
      Map<String, String> functions, boolean versioned, boolean updates, boolean checked) {
    boolean adds() {
      return functions.containsValue("sum") || functions.containsValue("count");
    }
  }

  @Provide
  Arbitrary<Engine> engines() {
    return Arbitraries.of(Engine.all());
  }

  @Property(seed = "6")
  void tableIsTheModels(@ForAll("engines") Engine engine, @ForAll Random random) {
    Setup setup = setup(random);
    TestDatabase db = new TestDatabase(engine);
    db.reset();
    try {
      db.execute(
          "CREATE TABLE t (id int PRIMARY KEY, a int"
              + (setup.checked ? " CHECK (a >= -4)" : "")
              + ", b int, c bigint, n int, ver int)");
      int keys = random.nextInt(5) == 0 ? 150 : 3;
      Map<Integer, Map<String, Integer>> model = new TreeMap<>();
      IntStream.range(0, keys)
          .filter(id -> id % 2 == 1)
          .forEach(id -> model.put(id, new HashMap<>()));
      db.execute(
          model.keySet().stream()
              .map(id -> "(" + id + ")")
              .collect(joining(",", "INSERT INTO t (id) VALUES ", "")));
      Map<Integer, Integer> deleted = new HashMap<>();
      SinkRun sink =
          db.sink(
              "insert.mode=" + (setup.updates ? "update" : "upsert"),
              "delete.enabled=true",
              "delivery.guarantee="
                  + (setup.adds() || random.nextBoolean() ? "exactly_once" : "at_least_once"),
              setup.functions.entrySet().stream()
                  .map(entry -> entry.getKey() + ":" + entry.getValue())
                  .collect(joining(",", "merge.functions=", "")),
              "version.field=" + (setup.versioned ? "source.ver" : ""));

      for (int i = 0; i < 30 + 3 * keys; i++) {
        int id = random.nextInt(keys);
        int version = i / keys / 3 + random.nextInt(4);
        Map<String, Integer> row =
            !setup.adds() && random.nextInt(6) == 0 ? null : row(random, keys > 3);
        Map<String, Object> event =
            new HashMap<>(Map.of("op", row == null ? "d" : "c", "source", Map.of("ver", version)));
        event.put("after", row);
        sink.add(id, event);
        if (!losesToADelete(setup, deleted, id, row, version)) {
          apply(setup, model, id, row, version);
        }
        if (random.nextInt(5 * keys) == 0) {
          sink.flush();
        }
      }
      sink.flush();

      assertThat(db.rows("SELECT id, a, b, c, n FROM t ORDER BY id"))
          .as(setup.toString())
          .isEqualTo(
              model.entrySet().stream()
                  .map(
                      row ->
                          row.getKey()
                              + COLUMNS.stream()
                                  .map(column -> "|" + row.getValue().get(column))
                                  .collect(joining()))
                  .toList());
    } finally {
      db.closePlugins();
    }
  }

  private static Setup setup(Random random) {
    List<String> choices =
        List.of("last", "last_non_null", "first", "min", "max", "sum", "count")
            .subList(0, List.of(1, 5, 7).get(random.nextInt(3)));
    Map<String, String> functions = new TreeMap<>();
    COLUMNS.forEach(column -> functions.put(column, choices.get(random.nextInt(choices.size()))));
    return new Setup(
        functions, random.nextInt(3) == 0, random.nextInt(6) == 0, random.nextInt(3) == 0);
  }

  private static Map<String, Integer> row(Random random, boolean whole) {
    Map<String, Integer> row = new HashMap<>();
    COLUMNS.stream()
        .filter(column -> whole || random.nextInt(8) > 0)
        .forEach(
            column ->
                row.put(
                    column, random.nextInt(5) == 0 ? null : random.nextInt(whole ? -4 : -5, 9)));
    return row;
  }

  /** It also remembers the versions of deletes. */
  private static boolean losesToADelete(
      Setup setup, Map<Integer, Integer> deleted, int id, Map<String, Integer> row, int version) {
    if (row == null) {
      deleted.merge(id, version, Math::max);
      return false;
    }
    return setup.versioned && !setup.updates && version < deleted.getOrDefault(id, 0);
  }

  private static void apply(
      Setup setup,
      Map<Integer, Map<String, Integer>> model,
      int id,
      Map<String, Integer> given,
      int version) {
    Map<String, Integer> stored = model.get(id);
    if (stored == null
        ? setup.updates
        : setup.versioned && stored.getOrDefault("ver", -1) > version) {
      return;
    } else if (given == null) {
      model.remove(id);
      return;
    }
    Map<String, Integer> row = new HashMap<>(stored == null ? Map.of() : stored);
    row.put("ver", version);
    setup.functions.forEach(
        (column, function) -> {
          if (given.containsKey(column) || function.equals("count")) {
            row.put(
                column,
                merge(
                    function,
                    row.get(column),
                    function.equals("count") ? Integer.valueOf(1) : given.get(column)));
          }
        });
    if (!setup.checked || row.get("a") == null || row.get("a") >= -4) {
      model.put(id, row);
    }
  }

  private static Integer merge(String function, Integer stored, Integer given) {
    if (function.equals("last") || stored == null || given == null) {
      return given == null && !function.equals("last") ? stored : given;
    }
    return switch (function) {
      case "first" -> stored;
      case "min" -> Math.min(stored, given);
      case "max" -> Math.max(stored, given);
      case "sum", "count" -> stored + given;
      default -> given;
    };
  }
}
