package io.tenon.connect.jdbc.sink;

import static io.tenon.connect.localstack.fixture.TableEvents.key;
import static io.tenon.connect.localstack.fixture.TableEvents.topic;
import static io.tenon.connect.localstack.fixture.TableEvents.truncate;
import static io.tenon.connect.localstack.fixture.TableEvents.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.jdbc.Engine;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Truncates in a topic of one partition, and loading a table afresh, on every database. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#all")
class SinkTruncateTest {
  @RegisterExtension final TestDatabase db;

  SinkTruncateTest(Engine engine) {
    db = new TestDatabase(engine);
  }

  @BeforeEach
  void createTable() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, name varchar(9), lsn bigint)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"version.field=", "version.field=source.lsn"})
  void onlyTheRowsAfterATruncateStayEvenIfItIsSentAgain(String versions) {
    db.execute("INSERT INTO t (id, name) VALUES (9, 'loaded')");
    SinkRun sink = sink(versions);
    for (int delivery = 0; delivery < 2; delivery++) {
      sink.add(key(1), write("t", "c", 10, 1, "old")).add(key(2), write("t", "c", 20, 2, "old"));
      sink.add(null, truncate("t", 30)).add(key(2), write("t", "c", 40, 2, "new")).flush();
      assertThat(rows()).containsExactly("2|new");
    }
    assertThat(sink.deadLetters()).isEmpty();
  }

  @Test
  void zombieTaskDoesNotTruncateAgain() {
    SinkRun zombie = sink("name=twice");
    sink("name=twice")
        .add(null, truncate("t", 30))
        .add(key(1), write("t", "c", 40, 1, "a"))
        .flush();

    zombie.add(null, truncate("t", 30)).flush();

    assertThat(rows()).containsExactly("1|a");
  }

  @Test
  void truncateIsSkippedWhereDeletesAreUnlessItIsAskedFor() {
    db.execute("INSERT INTO t (id, name) VALUES (1, 'a')");
    for (String skips :
        List.of("insert.mode=insert", "delete.enabled=false", "truncate.enabled=false")) {
      assertThat(sink(skips).add(null, truncate("t", 30)).flush().metric("records-skipped"))
          .isOne();
    }
    assertThat(rows()).containsExactly("1|a");

    sink("insert.mode=insert", "truncate.enabled=true").add(null, truncate("t", 30)).flush();
    assertThat(rows()).isEmpty();
  }

  @Test
  void truncateOfATableThatMayBeSharedStopsTheTask() {
    db.execute("INSERT INTO t (id, name) VALUES (1, 'a')");
    SinkRun twoTopics = sink().topic("shop.archive.t").topic(topic("t"));
    SinkRun mergedTopic = sink();

    assertThatThrownBy(twoTopics.add(null, truncate("t", 30))::flush)
        .hasMessageContainingAll("shop.archive.t is written there too", "truncate.enabled=true");
    assertThatThrownBy(mergedTopic.add(null, truncate("t_2", 30))::flush)
        .hasMessageContainingAll("may hold others", "truncate.enabled=true");
    assertThat(twoTopics.deadLetters()).isEmpty();
    assertThat(rows()).containsExactly("1|a");
  }

  @Test
  void routerIsFollowedToFindTheTopicsThatShareATable() {
    db.execute("INSERT INTO t (id, name) VALUES (1, 'a')");
    String[] router = {
      "transforms=r",
      "transforms.r.type=org.apache.kafka.connect.transforms.RegexRouter",
      "transforms.r.regex=shop\\.public\\.([a-z]+).*",
      "transforms.r.replacement=copy.$1"
    };
    SinkRun shared = sink(router).topic(topic("t_2")).topic(topic("t"));
    assertThatThrownBy(shared.route("copy.t", null, truncate("t", 30))::flush)
        .hasMessageContaining("shop.public.t_2 is written there too");

    sink(router)
        .topic(topic("u"))
        .topic(topic("t"))
        .route("copy.t", null, truncate("t", 30))
        .flush();
    assertThat(rows()).isEmpty();
  }

  @Test
  void truncateThatBreaksAForeignKeyRemovesNothing() {
    db.execute("CREATE TABLE child (id int PRIMARY KEY, t int, FOREIGN KEY (t) REFERENCES t (id))");
    db.execute(
        "INSERT INTO t (id, name) VALUES (1, 'a'), (2, 'b'); INSERT INTO child VALUES (1, 2)");

    SinkRun sink = sink("foreign.key.wait.ms=0").add(null, truncate("t", 30));

    assertThatThrownBy(sink::flush).hasMessageContaining("t-0@0");
    assertThat(rows()).containsExactly("1|a", "2|b");
    db.execute("DROP TABLE child");
  }

  @Test
  void tableThatRefersToItselfIsEmptied() {
    db.execute(
        "CREATE TABLE tree (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES tree (id))");
    db.execute("INSERT INTO tree VALUES (1, NULL), (2, 1), (3, 2), (4, 1)");

    sink("foreign.key.wait.ms=0").topic(topic("tree")).add(null, truncate("tree", 30)).flush();

    assertThat(db.rows("SELECT id FROM tree")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"version.field=", "version.field=after.id"})
  void snapshotClearsTheStaleFlagOfEachRowThatTheSourceHas(String versions) {
    db.execute(
        "CREATE TABLE child (id int PRIMARY KEY, t int, FOREIGN KEY (t) REFERENCES t (id) ON DELETE"
            + " CASCADE)");
    SinkRun sink = sink(versions, "version.column=" + (versions.endsWith("=") ? "" : "lsn"));
    sink.add(key(1), write("t", "c", 10, 1, "a")).add(key(2), write("t", "c", 20, 2, "b")).flush();
    db.execute("DELETE FROM t WHERE id = 1; UPDATE t SET name = 'drifted', lsn = 99");
    db.execute("INSERT INTO t (id, name) VALUES (3, 'stale'); INSERT INTO child VALUES (1, 2)");

    db.execute("ALTER TABLE t ADD COLUMN tenon_stale boolean DEFAULT true");
    sink.add(key(1), write("t", "r", 30, 1, "a")).add(key(2), write("t", "r", 30, 2, "b")).flush();
    db.execute("DELETE FROM t WHERE tenon_stale; ALTER TABLE t DROP COLUMN tenon_stale");
    sink.add(key(4), write("t", "c", 40, 4, "d")).flush();

    assertThat(rows()).containsExactly("1|a", "2|b", "4|d");
    assertThat(db.rows("SELECT * FROM child")).containsExactly("1|2");
    db.execute("DROP TABLE child");
  }

  private SinkRun sink(String... settings) {
    return db.sink(
            Stream.concat(
                    Stream.of("table.name.format=${table}", "table.mapping=t=unused"),
                    Stream.of(settings))
                .toArray(String[]::new))
        .topic(topic("t"));
  }

  private List<String> rows() {
    return db.rows("SELECT id, name FROM t ORDER BY id");
  }
}
