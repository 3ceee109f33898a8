package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of upserts, deletes and change events. */
class SinkChangelogTest {
  private static final String MARKER = "__debezium_unavailable_value";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @Test
  void deleteThenInsertInOneBatchEndsInserted() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v text)");
    db.upsertSink().add(1, "{'v':'old'}").add(1, null).add(1, "{'v':'new'}").flush();
    assertThat(db.rows("TABLE t")).containsExactly("1|new");
  }

  @Test
  void deleteThenInsertResetsOtherColumnsAndCascades() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text, w text); CREATE TABLE c (id int REFERENCES t"
            + " ON DELETE CASCADE);INSERT INTO t VALUES (1, 'old', 'old'); INSERT INTO c VALUES"
            + " (1)");
    db.upsertSink().add(1, null).add(1, "{'v':'new'}").flush();
    assertThat(db.rows("TABLE t")).containsExactly("1|new|null");
    assertThat(db.rows("TABLE c")).isEmpty();
  }

  @Test
  void repeatedKeysMergeWhateverTheDriverRewrites() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v text)");
    SinkRun sink =
        db.upsertSink("connection.url=" + db.client().url() + "?reWriteBatchedInserts=true");
    sink.add(1, "{'v':'a'}").add(1, "{'v':'b'}").add(2, "{'v':'c'}").add(1, "{'v':'d'}").flush();
    assertThat(db.rows("TABLE t ORDER BY id")).containsExactly("1|d", "2|c");
    assertThat(List.of(sink.metric("rows-written"), sink.metric("records-merged")))
        .containsExactly(2L, 2L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          bigint; 42; '42'
          numeric; 1.5; '1.50'
          numeric(4,1); 1.26; 1.3
          char(4); 'a'; 'a  '
          uuid; '3f2504e0-4f89-11d3-9a0c-0305e82c3301'; '3F2504E04F8911D39A0C0305E82C3301'
          bytea; 'AQI='; '\\\\x0102'
          timestamptz(0); '2024-03-01T10:00:00.4Z'; '2024-03-01 11:00+01'
          citext; 'Ada'; 'ADA'
          inet; '192.0.2.1'; '192.0.2.1/32'
          float8; 0.0; -0.0
          """)
  void keysThatTheDatabaseCallsEqualAreOneKey(String type, String one, String other) {
    db.execute("CREATE EXTENSION citext; CREATE TABLE t (id " + type + " PRIMARY KEY, v text)");
    SinkRun sink = db.upsertSink("decimal.rounding=half_up");
    sink.add(one, "{'v':'a'}").add(other, null).flush();
    assertThat(db.rows("SELECT v FROM t")).isEmpty();
    sink.add(one, "{'v':'a'}").add(other, "{'v':'b'}").add(one, "{'v':'c'}").flush();
    assertThat(db.rows("SELECT v FROM t")).containsExactly("c");
    assertThat(sink.deadLetters()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void deleteEventNeedsNoTombstone(boolean withSchema) {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v text)");
    String row = "{'id':1,'v':'a'}";
    Struct struct = Data.struct("id:int32 v:string", row);
    SinkRun sink = db.upsertSink();
    sink.add(
            "{'id':1}",
            withSchema
                ? Data.envelope("c", null, struct)
                : "{'op':'c','before':null,'after':" + row + "}")
        .flush();
    assertThat(db.rows("TABLE t")).containsExactly("1|a");
    sink.add(
            "{'id':1}",
            withSchema
                ? Data.envelope("d", struct, null)
                : "{'op':'d','before':" + row + ",'after':null}")
        .flush();
    assertThat(db.rows("TABLE t")).isEmpty();
    sink.add("{'id':1}", null).flush();
    assertThat(sink.deadLetters()).isEmpty();
  }

  @Test
  void rowThatOnlyResemblesAnEnvelopeIsARow() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, op text, after jsonb, author text)");
    db.upsertSink().add(1, "{'op':'d','after':{'a':1},'author':'job'}").flush();
    assertThat(db.rows("TABLE t")).containsExactly("1|d|{\"a\": 1}|job");
  }

  @ParameterizedTest
  @CsvSource({"1,true", "1,false", "200,true", "200,false"})
  void unavailableValueKeepsTheStoredOne(int keys, boolean oneBatch) {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, doc jsonb NOT NULL, body text, n int)");
    SinkRun sink = db.upsertSink("absent.fields=null");
    String fields = "doc:string body:string n:int32";
    IntStream.range(0, keys)
        .forEach(
            id -> sink.add(id, Data.struct(fields, "{'doc':'{\\'a\\':1}','body':'long','n':1}")));
    if (!oneBatch) {
      sink.flush();
    }
    IntStream.range(0, keys)
        .forEach(
            id ->
                sink.add(
                    id,
                    Data.struct(fields, "{'doc':'%1$s','body':'%1$s','n':2}".formatted(MARKER))));
    sink.flush();
    assertThat(db.rows("SELECT doc, body, n FROM t"))
        .hasSize(keys)
        .containsOnly("{\"a\": 1}|long|2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"insert", "upsert"})
  void unavailableValueWithNoStoredRowIsABadRecord(String mode) {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, body text)");
    SinkRun sink = db.sink("insert.mode=" + mode, "pk.mode=record_key");
    IntStream.range(0, 100)
        .forEach(id -> sink.add(id, "{'body':'" + (id == 70 ? MARKER : "x") + "'}"));
    sink.flush();
    assertThat(db.rows("SELECT body FROM t")).hasSize(99).containsOnly("x");
    assertThat(sink.deadLetters())
        .singleElement()
        .asString()
        .contains("t-0@70", "\"body\"", "REPLICA IDENTITY FULL");
  }

  @ParameterizedTest
  @CsvSource({"keep, 1|Oslo|gold|set", "null, 1|null|gold|null"})
  void absentFieldsFollowTheOption(String option, String row) {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, city text, tier text, d text DEFAULT 'set')");
    db.upsertSink("absent.fields=" + option)
        .add(1, "{'city':'Oslo'}")
        .add(1, "{'tier':'gold'}")
        .add(2, "{}")
        .flush();
    assertThat(db.rows("TABLE t ORDER BY id")).containsExactly(row, "2|null|null|set");
  }

  @Test
  void explicitNullBeatsEveryDefault() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v text DEFAULT 'column')");
    Schema schema =
        SchemaBuilder.struct()
            .field("v", SchemaBuilder.string().optional().defaultValue("schema").build())
            .build();
    db.upsertSink().add(1, new Struct(schema)).add(2, "{'v':null}").flush();
    assertThat(db.rows("SELECT v FROM t")).containsExactly("null", "null");
  }

  @Test
  void withDeletesOffTombstonesAreSkippedAndCounted() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY)");
    SinkRun sink = db.upsertSink("delete.enabled=false");
    sink.add(1, "{}").add(1, null).add(1, "{'op':'d','before':{'id':1}}").flush();
    assertThat(db.rows("TABLE t")).containsExactly("1");
    assertThat(sink.metric("records-skipped")).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"p,c", "z,a"})
  void parentsAndChildrenKeepTheirOrderInEveryPrefix(String parent, String child) {
    db.execute(
        "CREATE TABLE %1$s (id int PRIMARY KEY); CREATE TABLE %2$s (id int PRIMARY KEY, p_id int REFERENCES %1$s)"
            .formatted(parent, child));
    List<Consumer<SinkRun>> changes =
        List.of(
            sink -> sink.route(parent, 1, "{'id':1}"),
            sink -> sink.route(child, 9, "{'p_id':1}"),
            sink -> sink.route(child, 9, null),
            sink -> sink.route(parent, 1, null));
    List<String> counts = new ArrayList<>();
    for (int length = 1; length <= changes.size(); length++) {
      db.execute("TRUNCATE " + parent + " CASCADE");
      SinkRun sink = db.upsertSink();
      changes.subList(0, length).forEach(change -> change.accept(sink));
      assertThat(sink.flush().deadLetters()).isEmpty();
      counts.addAll(
          db.rows("SELECT (SELECT count(*) FROM " + parent + "), count(*) FROM " + child));
    }
    assertThat(counts).containsExactly("1|0", "1|1", "1|0", "0|0");
  }

  @Test
  void rowTriggerSeesEveryChange() {
    db.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY, v int, updates int DEFAULT 0);
        CREATE FUNCTION bump() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.updates = OLD.updates + 1; RETURN NEW; END';
        CREATE TRIGGER bump BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION bump()
        """);
    SinkRun sink = db.upsertSink();
    IntStream.range(0, 100).forEach(v -> sink.add(1, "{'v':" + v + "}"));
    sink.flush();
    assertThat(db.rows("TABLE t")).containsExactly("1|99|99");
  }

  @Test
  void tasksThatWriteTheSameKeysInOppositeOrdersBothFinish() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v text)");
    String[] options = {
      "pk.mode=record_value", "connection.options=-c deadlock_timeout=20ms", "retry.backoff.ms=5"
    };
    SinkRun first = db.upsertSink(options);
    SinkRun second = db.upsertSink(options);
    for (int round = 0; round < 1000; round++) {
      first.add(null, "{'id':1,'v':'a'}").add(null, "{'id':2,'v':'a'}").put();
      second.add(null, "{'id':2,'v':'b'}").add(null, "{'id':1,'v':'b'}").put();
      Await.pause(Duration.ofNanos(200_000));
    }
    assertThat(first.flush().deadLetters()).isEmpty();
    assertThat(second.flush().deadLetters()).isEmpty();
    assertThat(db.rows("SELECT id FROM t ORDER BY id")).containsExactly("1", "2");
  }
}
