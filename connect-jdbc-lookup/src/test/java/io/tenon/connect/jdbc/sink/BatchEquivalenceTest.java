package io.tenon.connect.jdbc.sink;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.jdbc.Engine;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterTry;

/**
 * Any changes, cut into any batches, give the tables that one change at a time gives. The model is
 * the database itself, which gets each change as a plain statement on twin tables.
 */
class BatchEquivalenceTest {
  private static final String MARKER = "__debezium_unavailable_value";
  private static final String COLUMNS =
      "a varchar(40), n int CHECK (n >= 0), d varchar(40) DEFAULT 'default', r int NOT NULL";

  private TestDatabase db;

  /** Each takes another path through the planner. */
  enum Tables {
    PLAIN("~t (id int PRIMARY KEY, %s)"),
    TEXT_KEY("~t (id varchar(9) PRIMARY KEY, %s)"),
    INEXACT_KEY("~t (id double precision PRIMARY KEY, %s)"),
    SECOND_UNIQUE_KEY("~t (id int PRIMARY KEY, %s, UNIQUE (n))"),
    TWO_TABLES("~u (id int PRIMARY KEY, %1$s); CREATE TABLE ~t (id int PRIMARY KEY, %1$s)");

    private final String ddl;

    Tables(String ddl) {
      this.ddl = "CREATE TABLE " + ddl.formatted(COLUMNS);
    }

    List<String> names() {
      return ddl.contains("TABLE ~u") ? List.of("t", "u") : List.of("t");
    }
  }

  /** A null row is a delete. */
  record Edit(int table, int id, Map<String, Object> row, boolean endsBatch) {}

  @AfterTry
  void close() {
    db.closePlugins();
  }

  @Property(seed = "20240301")
  void fewKeysThatChangeOften(
      @ForAll("engines") Engine engine,
      @ForAll Tables tables,
      @ForAll boolean nullsAbsent,
      @ForAll("crowded") List<Edit> edits)
      throws SQLException {
    check(engine, tables, nullsAbsent, edits);
  }

  @Property(seed = "20240302")
  void batchesLargeEnoughForCopy(
      @ForAll("engines") Engine engine,
      @ForAll Tables tables,
      @ForAll boolean nullsAbsent,
      @ForAll("large") List<Edit> edits)
      throws SQLException {
    check(engine, tables, nullsAbsent, edits);
  }

  @Provide
  Arbitrary<Engine> engines() {
    return Arbitraries.of(Engine.all());
  }

  @Provide
  Arbitrary<List<Edit>> crowded() {
    return edits(4, 10, 10, 12).list().ofMinSize(1).ofMaxSize(40);
  }

  @Provide
  Arbitrary<List<Edit>> large() {
    return edits(400, 4_000, 30, 400).list().ofMinSize(500).ofMaxSize(900);
  }

  private static Arbitrary<Edit> edits(
      int keys, int faultOneIn, int partialOneIn, int batchLength) {
    return Arbitraries.randomValue(
        random -> {
          Map<String, Object> row = new LinkedHashMap<>();
          row.put("a", random.nextInt(4) == 0 ? null : "a" + random.nextInt(1000));
          row.put(
              "n",
              random.nextInt(faultOneIn) == 0
                  ? (Object) (-1)
                  : random.nextBoolean() ? null : (Object) random.nextInt(keys));
          row.put("d", "d" + random.nextInt(1000));
          row.put("r", random.nextInt(faultOneIn) == 0 ? "no number" : random.nextInt(1000));
          if (random.nextInt(faultOneIn) == 0) {
            row.put("a", MARKER);
          }
          row.keySet()
              .removeIf(
                  column -> random.nextInt(column.equals("r") ? faultOneIn : partialOneIn) == 0);
          return new Edit(
              random.nextInt(2),
              random.nextInt(keys),
              random.nextInt(5) == 0 ? null : row,
              random.nextInt(batchLength) == 0);
        });
  }

  private void check(Engine engine, Tables tables, boolean nullsAbsent, List<Edit> edits)
      throws SQLException {
    db = new TestDatabase(engine);
    db.reset();
    db.execute(tables.ddl.replace("~", "") + "; " + tables.ddl.replace("~", "model_"));
    SinkRun sink = db.upsertSink("absent.fields=" + (nullsAbsent ? "null" : "keep"));
    Set<String> refused = new HashSet<>();
    try (Connection model = db.client().connect();
        Statement statement = model.createStatement()) {
      if (engine.isPostgres()) {
        statement.execute("SET synchronous_commit = off");
      }

      for (int offset = 0; offset < edits.size(); offset++) {
        Edit edit = edits.get(offset);
        String table = tables.names().get(edit.table % tables.names().size());
        if (!applyAlone(statement, "model_" + table, edit, nullsAbsent)) {
          refused.add("t-0@" + offset);
        }
        sink.route(table, edit.id, edit.row);
        if (edit.endsBatch) {
          sink.flush();
        }
      }
    }
    sink.flush();

    for (String table : tables.names()) {
      assertThat(db.rows("SELECT * FROM " + table + " ORDER BY id"))
          .isEqualTo(db.rows("SELECT * FROM model_" + table + " ORDER BY id"));
    }
    // A refused change that a later one replaces outright need never reach the database.
    assertThat(sink.deadLetters())
        .extracting(message -> message.split(":")[0])
        .doesNotHaveDuplicates()
        .isSubsetOf(refused);
  }

  private static boolean applyAlone(Statement model, String table, Edit edit, boolean nullsAbsent) {
    String key = " WHERE id = '" + edit.id + "'";
    try {
      if (edit.row == null) {
        model.executeUpdate("DELETE FROM " + table + key);
        return true;
      }
      if (edit.row.get("r") instanceof String) {
        return false;
      }
      Map<String, String> values = new LinkedHashMap<>(Map.of("id", "'" + edit.id + "'"));
      edit.row.forEach(
          (column, value) -> values.put(column, value == null ? "NULL" : "'" + value + "'"));
      Map<String, String> assigned = new LinkedHashMap<>(values);
      if (nullsAbsent) {
        List.of("a", "n", "d", "r").forEach(column -> assigned.putIfAbsent(column, "NULL"));
      }
      boolean needsRow = assigned.remove("a", "'" + MARKER + "'");
      String assignments =
          assigned.entrySet().stream().map(Object::toString).collect(joining(", "));
      return model.executeUpdate("UPDATE " + table + " SET " + assignments + key) == 1
          || (!needsRow
              && model.executeUpdate(
                      "INSERT INTO %s (%s) VALUES (%s)"
                          .formatted(
                              table,
                              String.join(",", values.keySet()),
                              String.join(",", values.values())))
                  == 1);
    } catch (SQLException e) {
      assertThat(e.getSQLState() + " " + e.getErrorCode())
          .matches("2[23]... .*|null 19|HY000 (1364|3819)");
      return false;
    }
  }
}
