package io.tenon.connect.jdbc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.process.Await;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Tombstones for rows that are deleted while no task runs. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#all")
class SourceDeletesTest {
  private static final String RECONCILED =
      "mode=incrementing;incrementing.column.name=id;key.form=value;reconcile.interval.ms=20";
  private static final String SELDOM = "reconcile.interval.ms=600000";

  @RegisterExtension final TestDatabase db;

  SourceDeletesTest(Engine engine) {
    db = new TestDatabase(engine);
  }

  @BeforeEach
  void createTable() {
    db.execute("CREATE TABLE t (id int NOT NULL PRIMARY KEY, code varchar(20))");
  }

  @Test
  void rowThatNoPassSawAndNoOffsetCoversGetsItsTombstoneOnce() {
    insert(1, 2);
    SourceRun source = db.source(RECONCILED, SELDOM);
    source.take(2);
    insert(3, 4);
    source.deliverWithoutOffsets(2);
    source.close();
    db.execute("DELETE FROM t WHERE id IN (1, 3, 4)");

    assertThat(source.restart().changes(3)).containsExactlyInAnyOrder("1 null", "3 null", "4 null");
    Await.until("the keys to leave the store", () -> storedKeys().equals(List.of("2")));
    source.restart().assertIdle();
  }

  /** A new task's fetches grow within its first pages, which must not cut those short. */
  @Test
  void firstPassAfterARestartFindsEveryRowThatIsStillThere() {
    insert(1, 1500);
    SourceRun source = db.source(RECONCILED, SELDOM);
    source.take(1500);
    source.close();
    db.execute("DELETE FROM t WHERE id = 1");

    assertThat(source.restart().changes(1)).containsExactly("1 null");
    assertThat(source.metric("tombstones")).isEqualTo(1);
  }

  @Test
  void tombstoneThatWasNotDeliveredIsSentAgain() {
    insert(1, 2);
    SourceRun source = db.source(RECONCILED);
    source.take(2);
    db.execute("DELETE FROM t WHERE id = 1");
    Await.until("the tombstone", () -> source.metric("tombstones") == 1);
    source.awaitQueries();

    assertThat(source.restart().changes(1)).containsExactly("1 null");
  }

  @Test
  void storeFollowsTheTableInFewRowsAndIsRebuiltIfItIsLost() {
    insert(1, 1500);
    SourceRun source = db.source(RECONCILED, "batch.max.rows=100");
    source.take(1500);
    db.execute("DELETE FROM t WHERE id < 1401");
    // A pass may see only a part of the delete, and the next one waits for that part's delivery.
    for (int i = 0; i < 1400; i++) {
      assertThat(source.take(1).get(0).value()).isNull();
    }
    Await.until(
        "one chunk of the keys that are left",
        () -> storedKeys().size() == 100 && db.rows("SELECT 1 FROM tenon_source_keys").size() == 1);

    db.execute("DELETE FROM tenon_source_keys");
    Await.until("the keys to be stored again", () -> storedKeys().size() == 100);
    assertThat(source.metric("tables")).isEqualTo(1);
  }

  @Test
  void keysOfAnyTextAndOfSeveralColumnsComeBackAsTheyWereSent() {
    db.execute("INSERT INTO t VALUES (1, 'a b,é;%!'), (2, ''), (3, NULL), (4, '!'), (5, 'kept')");
    SourceRun source = db.source(RECONCILED, "key.form=struct;key.columns=code,id");
    List<String> keys = keys(source, 5);
    source.close();
    db.execute("DELETE FROM t WHERE id < 5");

    assertThat(keys(source.restart(), 4)).containsExactlyInAnyOrderElementsOf(keys.subList(0, 4));
  }

  @Test
  void connectorsThatShareTheStoreEachSendTheTombstone() {
    insert(1, 2);
    SourceRun stopped = db.source(RECONCILED, "name=stopped");
    SourceRun running = db.source(RECONCILED);
    stopped.take(2);
    running.take(2);
    stopped.close();
    db.execute("DELETE FROM t WHERE id = 1");
    assertThat(running.changes(1)).containsExactly("1 null");
    running.awaitQueries();

    assertThat(stopped.restart().changes(1)).containsExactly("1 null");
  }

  private static List<String> keys(SourceRun source, int count) {
    return source.take(count).stream()
        .map(record -> Data.json(record.keySchema(), record.key()).toLowerCase(Locale.ROOT))
        .toList();
  }

  private List<String> storedKeys() {
    return db.rows("SELECT key_values FROM tenon_source_keys").stream()
        .flatMap(keys -> List.of(keys.split(" ")).stream())
        .toList();
  }

  private void insert(int first, int last) {
    db.execute(
        IntStream.rangeClosed(first, last)
            .mapToObj(id -> "(" + id + ")")
            .collect(joining(", ", "INSERT INTO t (id) VALUES ", "")));
  }
}
