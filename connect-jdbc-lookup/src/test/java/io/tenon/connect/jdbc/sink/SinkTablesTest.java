package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys, names, routing, and the kinds of table and column. */
class SinkTablesTest {
  @RegisterExtension final TestDatabase db = new TestDatabase();

  @Test
  void insertKeepsEveryRecordInOrder() {
    db.execute("CREATE TABLE t (id serial, v int, w text)");
    SinkRun sink = db.sink();
    IntStream.range(0, 300)
        .forEach(v -> sink.add(null, v % 2 == 0 ? "{'v':" + v + "}" : "{'w':'x','v':" + v + "}"));
    sink.add(null, "{}").flush();
    assertThat(db.rows("SELECT count(*), count(*) FILTER (WHERE id = v + 1), count(w) FROM t"))
        .containsExactly("301|300|150");
  }

  @ParameterizedTest
  @CsvSource({"fail,1", "ignore,0"})
  void duplicateInsertFollowsTheOption(String option, int deadLetters) {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v text)");
    SinkRun sink = db.sink("on.duplicate=" + option);
    IntStream.range(0, 100).forEach(id -> sink.add(null, "{'id':" + id + ",'v':'first'}"));
    sink.add(null, "{'id':1,'v':'second'}").flush();
    assertThat(db.rows("SELECT v FROM t")).hasSize(100).containsOnly("first");
    assertThat(sink.deadLetters()).hasSize(deadLetters);
  }

  @Test
  void insertModeCanDelete() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v text)");
    db.sink("pk.mode=record_key", "delete.enabled=true")
        .add(1, "{'v':'a'}")
        .add(1, null)
        .add(1, "{'v':'b'}")
        .flush();
    assertThat(db.rows("TABLE t")).containsExactly("1|b");
  }

  @Test
  void compositeKeyFromTheRecordKeyBeatsTheValue() {
    db.execute("CREATE TABLE t (a int, b text, v text, PRIMARY KEY (b, a))");
    Struct key = Data.struct("a:int64 B:string", "{'a':1,'B':'x'}");
    db.upsertSink()
        .add(key, "{'a':9,'v':'one'}")
        .add("{'b':'y','a':1}", "{'v':'two'}")
        .add("{'a':'1','b':'y'}", null)
        .flush();
    assertThat(db.rows("TABLE t")).containsExactly("1|x|one");
  }

  @Test
  void keyFieldsChooseAUniqueIndexAndPartOfTheKey() {
    db.execute("CREATE TABLE t (n serial PRIMARY KEY, a int, b int, v text, UNIQUE (a, b))");
    SinkRun sink = db.upsertSink("pk.fields= B , a");
    sink.add("{'a':1,'b':2,'shard':7}", "{'v':'x'}")
        .add("{'a':1,'b':2,'shard':8}", "{'v':'y'}")
        .add("{'a':1,'b':3}", "{}")
        .flush();
    assertThat(db.rows("TABLE t ORDER BY n")).containsExactly("1|1|2|y", "2|1|3|null");
  }

  @Test
  void kafkaCoordinatesAreThoseBeforeAnyTransform() {
    db.upsertSink("pk.mode=KAFKA", "auto.create=true")
        .route("log", null, "{'v':'a'}")
        .route("log", null, "{'v':'a'}")
        .flush();
    assertThat(db.rows("SELECT __connect_topic, __connect_partition, __connect_offset, v FROM log"))
        .containsExactly("t|0|0|a", "t|0|1|a");
  }

  @Test
  void recordWithoutItsKeyOrFieldsIsABadRecord() {
    db.execute("CREATE TABLE t (a int, b int, PRIMARY KEY (a, b))");
    SinkRun sink =
        db.upsertSink()
            .add(null, "{}")
            .add(1, "{}")
            .add("{'a':1}", null)
            .add("{'a':1,'b':2,'c':3}", "{}")
            .add("{'a':1,'b':2}", "'text'")
            .flush();
    assertThat(sink.deadLetters())
        .satisfiesExactly(
            message -> assertThat(message).contains("has no key"),
            message -> assertThat(message).contains("single value", "(a, b)"),
            message -> assertThat(message).contains("key column \"b\""),
            message -> assertThat(message).contains("field \"c\" has no column"),
            message -> assertThat(message).contains("value.converter"));
  }

  @Test
  void unknownFieldIsABadRecordUnlessIgnoredOrLeftOffTheWhitelist() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v text, w text)");
    String value = "{'v':'a','w':'b','total':1}";
    assertThat(db.upsertSink().add(1, value).flush().deadLetters())
        .containsExactly(
            "t-0@0: field \"total\" has no column in public.t; add it or set auto.evolve=true");
    db.upsertSink("unknown.fields=ignore").add(2, value).flush();
    db.upsertSink("fields.whitelist= V ,").add(3, value).flush();
    assertThat(db.rows("TABLE t ORDER BY id")).containsExactly("2|a|b", "3|a|null");
  }

  @Test
  void namesMatchExactlyAndThenInAnyCase() {
    db.execute("CREATE TABLE \"Items\" (\"ID\" int PRIMARY KEY, title text, ab int, \"AB\" int)");
    SinkRun sink = db.upsertSink();
    sink.route("ITEMS", "{'id':1}", "{'TITLE':'x','ab':1,'AB':2}")
        .route("items", 2, "{'Ab':1}")
        .route("Items", 3, "{'title':'a','Title':'b'}")
        .flush();
    assertThat(db.rows("TABLE \"Items\"")).containsExactly("1|x|1|2");
    assertThat(sink.deadLetters())
        .satisfiesExactly(
            message -> assertThat(message).contains("\"Ab\" matches \"ab\" and \"AB\""),
            message -> assertThat(message).contains("same column"));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100})
  void namesStayText(int rows) {
    String name = "a\"; DROP 'x' ? {b} $$ \\ %s";
    SinkRun sink = db.upsertSink("auto.create=true", "table.name.format=\"${topic}\"");
    for (int pass = 0; pass < 2; pass++) {
      IntStream.range(0, rows)
          .forEach(id -> sink.route("x." + name, Map.of(name, id), Map.of("select", name)));
      sink.flush();
    }
    assertThat(db.rows("SELECT \"select\" FROM \"x." + name.replace("\"", "\"\"") + "\""))
        .hasSize(rows)
        .containsOnly(name);
  }

  @Test
  void topicsGoToTheirTablesAndTwoMayShareOne() {
    db.execute(
        "CREATE SCHEMA other; CREATE TABLE other.copy_a (id int PRIMARY KEY, v text); CREATE TABLE"
            + " b (LIKE other.copy_a INCLUDING ALL)");
    SinkRun sink =
        db.upsertSink(
            "table.name.format=Other.copy_${topic}", "table.mapping= x = b , y.z=tests.public.B");
    sink.route("a", 1, "{'v':'a'}")
        .route("x", 1, "{'v':'x'}")
        .route("y.z", 1, "{'v':'y'}")
        .route("x", 1, "{'v':'last'}")
        .flush();
    assertThat(db.rows("TABLE other.copy_a UNION ALL TABLE b")).containsExactly("1|a", "1|last");
  }

  @Test
  void topicThatStartsWithTheDatabaseKeepsItsSchema() {
    db.execute("CREATE SCHEMA other");
    SinkRun sink = db.intolerantSink("auto.create=true");
    sink.topic("tests.public.orders").add(null, "{'v':'public'}");
    sink.topic("tests.other.orders").add(null, "{'v':'other'}").flush();

    assertThat(db.rows("TABLE public.orders UNION ALL TABLE other.orders"))
        .containsExactly("public", "other");
    assertThat(db.problems("topics=tests.public.orders,us.public.orders").get("table.name.format"))
        .contains("would both be written to public.orders");
  }

  @Test
  void shortenedTopicStopsRatherThanMoveToASchemaThatIsCreatedLater() {
    Function<String, SinkRun> write =
        setting ->
            db.intolerantSink("auto.create=true", setting)
                .topic("tests.other.orders")
                .add(null, "{'id':1}");
    write.apply("batch.size=9").flush();

    for (String step : List.of("CREATE SCHEMA other", "CREATE TABLE other.orders (id int)")) {
      db.execute(step);
      assertThatThrownBy(write.apply("batch.size=9")::flush)
          .hasMessageContaining("existing table orders or for a new table tests.other.orders");
    }
    write.apply("table.name.format=${table}").flush();

    assertThat(db.rows("TABLE public.orders")).hasSize(2);
    assertThat(db.rows("TABLE other.orders")).isEmpty();
  }

  @Test
  void manyTablesOfDifferentShapesShareOneTask() {
    SinkRun sink = db.upsertSink("auto.create=true");
    Map<String, Object> row = new HashMap<>();
    for (int table = 0; table < 40; table++) {
      row.put("c" + table, table);
      for (int id = 0; id < 70; id++) {
        sink.route("t" + table, Map.of("id", "k" + id), Map.copyOf(row));
      }
    }
    sink.flush();
    assertThat(db.rows("SELECT (SELECT count(*) FROM t0), sum(c39) FROM t39"))
        .containsExactly("70|2730");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100})
  void generatedAndIdentityColumnsAreTheDatabases(int rows) {
    db.execute(
        "CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, v int, twice int"
            + " GENERATED ALWAYS AS (2 * v) STORED, n int GENERATED BY DEFAULT AS IDENTITY, d text"
            + " NOT NULL DEFAULT 'default')");
    SinkRun sink = db.upsertSink();
    for (int v = 1; v <= 3; v++) {
      for (int id = 0; id < rows; id++) {
        sink.add(500 + id, "{'v':" + v + ",'twice':0}");
      }
      sink.flush();
    }
    assertThat(
            db.rows(
                "SELECT min(id), count(*), max(twice), min(twice), max(d), nextval('t_n_seq') FROM"
                    + " t"))
        .containsExactly("500|" + rows + "|6|6|default|" + (rows + 1));
  }

  @Test
  void partitionedTableTakesEveryKindOfChange() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text) PARTITION BY RANGE (id); CREATE TABLE low"
            + " PARTITION OF t FOR VALUES FROM (0) TO (100);CREATE TABLE high PARTITION OF t FOR"
            + " VALUES FROM (100) TO (200)");
    SinkRun sink = db.upsertSink();
    IntStream.rangeClosed(0, 200).forEach(id -> sink.add(id, "{'v':'a'}"));
    sink.flush();
    IntStream.range(0, 200).forEach(id -> sink.add(id, id % 2 == 0 ? null : "{'v':'b'}"));
    sink.flush();
    assertThat(db.rows("SELECT tableoid::regclass, v, count(*) FROM t GROUP BY 1, 2 ORDER BY 1"))
        .containsExactly("low|b|50", "high|b|50");
    assertThat(sink.deadLetters()).singleElement().asString().contains("t-0@200", "no partition");
  }

  @Test
  void viewTakesInsertsWithItsTablesDefaults() {
    db.execute("CREATE TABLE base (id int, d text DEFAULT 'default'); CREATE VIEW t AS TABLE base");
    SinkRun sink = db.sink();
    IntStream.range(0, 100).forEach(id -> sink.add(null, "{'id':" + id + "}"));
    sink.flush();
    assertThat(db.rows("SELECT d FROM base")).hasSize(100).containsOnly("default");
  }

  @Test
  void userUnderRowSecurityWithNoTemporaryTablesStillWrites() {
    String[] login = db.newWriter("confined");
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY); ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE"
            + " POLICY p ON t USING (true);GRANT ALL ON t TO confined; REVOKE TEMP ON DATABASE"
            + " tests FROM PUBLIC");
    try {
      SinkRun sink = db.upsertSink(login);
      IntStream.range(0, 1500).forEach(id -> sink.add(id, "{}"));
      sink.flush();
    } finally {
      db.execute("GRANT TEMP ON DATABASE tests TO PUBLIC");
    }
    assertThat(db.rows("SELECT count(*) FROM t")).containsExactly("1500");
  }

  @Test
  void identityColumnBesideTheKeyKeepsItsFirstValueWithinABatch() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, n int GENERATED ALWAYS AS IDENTITY, v text)");
    db.upsertSink().add(1, "{'n':10,'v':'a'}").add(1, "{'n':20,'v':'b'}").flush();

    assertThat(db.rows("TABLE t")).containsExactly("1|10|b");
  }
}
