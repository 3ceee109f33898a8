package io.tenon.connect.jdbc.sink;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Input that defeats merging still takes few statements, and short transactions. */
class SinkStatementCountTest {
  private static final int COLUMNS = 12;

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @ParameterizedTest
  @ValueSource(ints = {40, 3_000})
  void sparseRecordsShareStatementsAndKeepWhatTheyLeaveOut(int keys) {
    String columns =
        IntStream.range(2, COLUMNS).mapToObj(i -> "c" + i + " int").collect(joining(", "));
    db.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY, c0 int DEFAULT 7, c1 int NOT NULL, %s);
        CREATE SEQUENCE statements;
        CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN PERFORM nextval('statements'); RETURN NULL; END$$;
        CREATE TRIGGER tally AFTER INSERT ON t EXECUTE FUNCTION tally()
        """
            .formatted(columns));
    SinkRun sink = db.upsertSink();
    Random random = new Random(1);
    Map<Integer, Map<String, Integer>> model = new TreeMap<>();
    for (int pass = 0; pass < 3; pass++) {
      for (int id = 0; id < keys; id++) {
        Map<String, Integer> row = new HashMap<>(pass == 0 ? Map.of("c1", 1) : Map.of());
        for (int i = 0; i < COLUMNS; i++) {
          if (random.nextBoolean()) {
            row.put("c" + i, i == 2 && random.nextBoolean() ? null : (Integer) random.nextInt(100));
          }
        }
        model.computeIfAbsent(id, first -> new HashMap<>(Map.of("c0", 7))).putAll(row);
        sink.add(id, row);
      }
      sink.flush();
    }

    assertThat(sink.deadLetters()).isEmpty();
    assertThat(db.rows("TABLE t ORDER BY id"))
        .isEqualTo(
            model.entrySet().stream()
                .map(
                    row ->
                        row.getKey()
                            + IntStream.range(0, COLUMNS)
                                .mapToObj(i -> "|" + row.getValue().get("c" + i))
                                .collect(joining()))
                .toList());
    assertThat(db.client().number("SELECT last_value FROM statements")).isLessThan(150);
  }

  @ParameterizedTest
  @CsvSource({"bigint, 100", "timestamp, 300"})
  void rowsAboveTheStoredKeysAreCopiedThoughTheirBatchHasUpdates(String keyType, int upserted) {
    db.execute(
        "CREATE TABLE t (id "
            + keyType
            + " PRIMARY KEY, n int, statement text DEFAULT left(current_query(), 4))");
    SinkRun sink = db.upsertSink("epoch.unit=seconds");
    IntStream.range(0, 50).forEach(id -> sink.add(2 * id + 1, Map.of("n", 0)));
    sink.flush();

    IntStream.range(0, 300).forEach(id -> sink.add(id, Map.of("n", 1)));
    sink.flush();

    assertThat(
            db.rows("SELECT count(*), sum(n), count(*) FILTER (WHERE statement <> 'COPY') FROM t"))
        .containsExactly("300|300|" + upserted);
  }

  @Test
  void batchIsWrittenInTheOrderOfItsWholeNumberKeys() {
    db.execute("CREATE TABLE t (id bigint PRIMARY KEY, n int)");
    SinkRun sink = db.upsertSink();

    new Random(1).ints(500, -1_000, 1_000).forEach(id -> sink.add(id, Map.of("n", id)));
    sink.flush();

    assertThat(db.rows("SELECT id FROM t ORDER BY ctid"))
        .hasSizeGreaterThan(400)
        .isEqualTo(db.rows("SELECT id FROM t ORDER BY id"));
  }

  @Test
  void hotKeyOfAnOrderedTableIsSpreadOverTransactions() {
    db.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY, n int);
        CREATE TABLE history (tx bigint);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN INSERT INTO history VALUES (txid_current()); RETURN NULL; END$$;
        CREATE TRIGGER note AFTER INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION note()
        """);
    SinkRun sink = db.upsertSink();
    IntStream.range(0, 1_000).forEach(n -> sink.add(1, Map.of("n", n)));
    sink.flush();

    assertThat(db.rows("TABLE t")).containsExactly("1|999");
    assertThat(db.rows("SELECT count(*) FROM history GROUP BY tx ORDER BY tx"))
        .containsExactly("256", "256", "256", "232");
  }
}
