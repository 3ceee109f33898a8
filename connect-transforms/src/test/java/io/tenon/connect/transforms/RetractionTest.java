package io.tenon.connect.transforms;

import static io.tenon.connect.transforms.Transforms.apply;
import static io.tenon.connect.transforms.Transforms.record;
import static io.tenon.connect.transforms.Transforms.show;
import static io.tenon.connect.transforms.Transforms.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.changelog.Destination;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.stage.ChainOptions;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.localstack.fixture.Data;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.transforms.Filter;
import org.apache.kafka.connect.transforms.RegexRouter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A row that stops matching, or that gets another key, leaves the target. */
class RetractionTest {
  private static final String FIELDS = "id:int32 v:string n:int32";
  private static final String KEY = "{'id':1}";
  private static final String OPEN = "{'id':1,'v':'open','n':0}";
  private static final String CLOSED = "{'id':1,'v':'closed','n':0}";
  private static final String ONLY_KEY = "{'id':1,'v':'','n':0}";

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void updateThatStopsMatchingBecomesADelete(boolean schemas) {
    String sql = "SELECT id, v WHERE v = 'open'";

    SinkRecord created = apply(sql, event(schemas, "c", null, OPEN));
    SinkRecord withBefore = apply(sql, event(schemas, "u", OPEN, CLOSED));
    SinkRecord withNone = apply(sql, event(schemas, "u", null, CLOSED));

    assertThat(change(withBefore)).isEqualTo("d {'id':1} {'id':1,'v':'open'} null");
    assertThat(change(withNone)).isEqualTo("d {'id':1} null null");
    assertThat(withNone.valueSchema()).isEqualTo(created.valueSchema());
    assertThat(apply(sql, event(schemas, "c", null, CLOSED))).isNull();
    assertThat(apply(sql, event(schemas, "u", OPEN, CLOSED), "on.filtered=drop")).isNull();
    assertThat(apply(sql, event(schemas, "u", OPEN, CLOSED), "on.delete=drop")).isNull();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void deleteCarriesNothingOfARowThatNeverMatched(boolean schemas) {
    for (String op : List.of("u", "r")) {
      assertThat(change(apply("SELECT * WHERE v = 'open'", event(schemas, op, CLOSED, CLOSED))))
          .isEqualTo("d {'id':1} null null");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void newKeyIsADeleteAndACreateInAStageAndAnErrorInATransform(boolean schemas) {
    String sql = "SELECT n PARTITION BY v";
    SinkRecord moves = event(schemas, "u", OPEN, CLOSED);

    assertThat(changes(Destination.UNKNOWN, selects(sql), moves))
        .containsExactly("d 'open' {'n':0} null", "c 'closed' null {'n':0}");
    assertThatThrownBy(() -> apply(sql, moves))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("stages");
    assertThat(change(apply(sql, event(schemas, "u", OPEN, OPEN)))).startsWith("u 'open'");
    assertThat(change(apply(sql, event(schemas, "d", OPEN, null)))).startsWith("d 'open'");
    assertThat(changes(Destination.SKIPS_DELETES, selects(sql), moves))
        .containsExactly("u 'closed' {'n':0} {'n':0}");
  }

  @Test
  void newTopicIsADeleteInTheFormerOne() {
    Map<String, String> connector = selects("SELECT *");
    connector.put("stages.s0.topic.expression", "v");

    assertThat(
            Transforms.chained(
                connector,
                Destination.UNKNOWN,
                r -> r.topic() + " " + change(r).charAt(0),
                event(false, "u", OPEN, CLOSED)))
        .containsExactly("open d", "closed c");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void formerKeyIsNeverGuessedFromPlaceholders(boolean schemas) {
    Map<String, String> chain =
        selects(
            "SELECT id, id AS same, COALESCE(NULLIF(v, ''), 'none') AS v",
            "SELECT * PARTITION BY v");

    assertThat(
            changes(
                Destination.UPSERTS,
                chain,
                event(schemas, "d", ONLY_KEY, null),
                event(schemas, "u", null, OPEN)))
        .hasSize(2)
        .allMatch(result -> result.startsWith("bad") && result.contains("REPLICA IDENTITY FULL"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void wholeRowStaysWholeThoughAProjectionLeavesOnlyZeros(boolean schemas) {
    assertThat(
            changes(
                Destination.UPSERTS,
                selects("SELECT id, n", "SELECT * PARTITION BY n"),
                event(schemas, "d", OPEN, null)))
        .containsExactly("d 0 {'id':1,'n':0} null");
  }

  @Test
  void rowThatWasFilteredOutDeletesNoOtherRowOfItsNewKey() {
    for (Map<String, String> chain :
        List.of(
            selects("SELECT * WHERE v = 'open' PARTITION BY n + 1"),
            selects("SELECT * WHERE v = 'open'", "SELECT * PARTITION BY n + 1"))) {
      assertThat(
              changes(
                  Destination.UPSERTS,
                  chain,
                  event(false, "d", CLOSED, null),
                  event(false, "u", CLOSED, CLOSED)))
          .isEmpty();
    }
  }

  @Test
  void explodeRetractsTheElementsThatAreGone() {
    String before = "{'id':1,'tags':['a','b']}";

    assertThat(
            changes(
                Destination.UPSERTS,
                selects("SELECT EXPLODE(tags) AS tag"),
                event(false, "u", before, "{'id':1,'tags':['c','a']}")))
        .containsExactly(
            "d {'id':1} {'tag':'b'} null",
            "c {'id':1} null {'tag':'c'}",
            "u {'id':1} {'tag':'a'} {'tag':'a'}");
  }

  @Test
  void tombstoneThatNoNewKeyFitsIsDroppedOnlyWhereAnEventHasDoneItsWork() {
    Map<String, String> chain = selects("SELECT * PARTITION BY v");
    SinkRecord debeziums = record(KEY, null);
    debeziums.headers().addString("__debezium.context.connectorName", "postgresql");

    assertThat(changes(Destination.APPLIES_CHANGE_EVENTS, chain, record(KEY, null))).isEmpty();
    assertThat(changes(Destination.UPSERTS, chain, debeziums)).isEmpty();
    assertThat(changes(Destination.UNKNOWN, chain, debeziums)).isEmpty();
    assertThat(changes(Destination.UPSERTS, chain, record(KEY, null)))
        .singleElement()
        .asString()
        .contains("bad", "on.tombstone=drop");
    assertThat(apply("SELECT * PARTITION BY v", record(KEY, null), "on.tombstone=drop")).isNull();
  }

  @Test
  void rowThatDebeziumsSourceHasUnwrappedIsGivenNoNewKeyByItsValues() {
    SinkRecord row = record(KEY, OPEN);
    row.headers().addString("__debezium.context.connectorName", "postgresql");

    assertThat(changes(Destination.UPSERTS, selects("SELECT * PARTITION BY v"), row))
        .singleElement()
        .asString()
        .contains("bad", "former values");
    assertThat(changes(Destination.UPSERTS, selects("SELECT v PARTITION BY id"), row))
        .containsExactly("1 -> {'v':'open'}");
  }

  @Test
  void keyedRowBecomesATombstoneOnlyOnItsWayToAnUpsert() {
    Map<String, String> chain = selects("SELECT * WHERE v = 'open'");

    assertThat(changes(Destination.UPSERTS, chain, record(KEY, CLOSED), record(KEY, "{'n':1}")))
        .containsExactly("{'id':1} -> null", "{'id':1} -> null");
    assertThat(changes(Destination.PATCHES, chain, record(KEY, CLOSED), record(KEY, "{'n':1}")))
        .containsExactly("{'id':1} -> null");
    assertThat(changes(Destination.APPLIES_CHANGE_EVENTS, chain, record(KEY, CLOSED))).isEmpty();
    assertThat(changes(Destination.UNKNOWN, chain, record(KEY, CLOSED))).isEmpty();
    assertThat(
            changes(
                Destination.UPSERTS,
                selects("SELECT * WHERE v = 'open'", "SELECT * PARTITION BY n"),
                record(KEY, CLOSED)))
        .isEmpty();
  }

  @Test
  void maxwellsUpdateRetractsTheKeyThatALaterStageGives() {
    Map<String, String> chain = selects("", "SELECT id PARTITION BY v");
    chain.remove("stages.s0.sql");
    chain.put("stages.s0.type", ToUpsert.class.getName());
    String update =
        "{'database':'d','type':'update','primary_key_columns':['id'],'data':"
            + CLOSED
            + ",'old':{'v':'open'}}";

    assertThat(changes(Destination.UNKNOWN, chain, record(null, update)))
        .containsExactly("'open' -> null", "'closed' -> {'id':1}");
  }

  @Test
  void eventThatBypassesToUpsertStaysWrappedThoughALaterStageNeedsBeforeImages() {
    Map<String, String> chain = guarded("stages", ToUpsert.class);
    chain.put("stages", "s,t");
    chain.put("stages.t.type", Select.class.getName());
    chain.put("stages.t.sql", "SELECT id PARTITION BY v");

    assertThat(
            changes(
                Destination.UNKNOWN,
                chain,
                event(false, "c", null, OPEN),
                event(false, "c", null, CLOSED),
                event(false, "t", null, null)))
        .containsExactly("'open' -> {'id':1}", "c 'closed' null {'id':1}", "t {'id':1} null null");
  }

  @Test
  void kafkasFilterDeletesInAStageAndNamesStagesInATransform() {
    Map<String, String> connector = guarded("stages", Filter.class, "negate=true");
    SinkRecord closes = event(false, "u", OPEN, CLOSED);

    assertThat(changes(Destination.UPSERTS, connector, closes, record(KEY, null)))
        .containsExactly("d {'id':1} " + OPEN + " null", "{'id':1} -> null");

    Where<SinkRecord> where = new Where<>();
    where.configure(Map.of("condition", "v = 'open'"));
    Transforms.within(
        ChainOptions.context(
            guarded("transforms", Filter.class, "negate=true"), Destination.UPSERTS),
        () -> {
          assertThat(where.test(event(false, "u", CLOSED, CLOSED))).isFalse();
          assertThat(where.test(event(false, "d", ONLY_KEY, null))).isTrue();
          assertThatThrownBy(() -> where.test(closes))
              .isInstanceOf(BadRecordException.class)
              .hasMessageContaining("list Filter under stages");
        });
  }

  @Test
  void rowThatARouterNoLongerTakesLeavesItsTopic() {
    Map<String, String> connector =
        guarded("stages", RegexRouter.class, "regex=.*", "replacement=open");

    assertThat(
            Transforms.chained(
                connector,
                Destination.UPSERTS,
                result -> result.topic() + " " + change(result).charAt(0),
                event(true, "u", OPEN, CLOSED),
                event(true, "u", CLOSED, OPEN),
                event(true, "u", OPEN, OPEN),
                event(true, "d", OPEN, null)))
        .containsExactly("open d", "orders u", "orders d", "open u", "open u", "open d");
  }

  @Test
  void routerThatCannotRetractARowRefusesItsEvent() {
    String[] routing = {"regex=.*", "replacement=open"};
    SinkRecord partial = event(true, "u", null, CLOSED);
    Where<SinkRecord> where = new Where<>();
    where.configure(Map.of("condition", "v = 'open'"));

    assertThat(changes(Destination.UPSERTS, guarded("stages", RegexRouter.class, routing), partial))
        .singleElement()
        .asString()
        .contains("REPLICA IDENTITY FULL");
    Transforms.within(
        ChainOptions.context(
            guarded("transforms", RegexRouter.class, routing), Destination.UPSERTS),
        () -> {
          assertThat(where.test(event(true, "u", OPEN, OPEN))).isTrue();
          assertThatThrownBy(() -> where.test(partial)).hasMessageContaining("REPLICA IDENTITY");
          assertThatThrownBy(() -> where.test(event(true, "u", OPEN, CLOSED)))
              .hasMessageContaining("list the router under stages");
        });
  }

  @Test
  void defaultInAPartialDeleteDoesNotPassForAFormerRow() {
    SinkRecord delete = event(false, "d", "{'id':1,'v':'','status':'new'}", null);
    for (Map<String, String> chain :
        List.of(
            selects("SELECT * WHERE status = 'paid' PARTITION BY v"),
            selects("SELECT * WHERE status = 'paid'", "SELECT * PARTITION BY v"))) {
      assertThat(changes(Destination.UPSERTS, chain, delete))
          .singleElement()
          .asString()
          .contains("REPLICA IDENTITY FULL");
    }
    assertThat(
            changes(
                Destination.UPSERTS,
                selects("SELECT n PARTITION BY id, v"),
                event(true, "u", ONLY_KEY, OPEN)))
        .hasSize(2);
  }

  @Test
  void starKeepsTheColumnsOfTheKeyThatItLoses() {
    String sql = "SELECT * PARTITION BY v";
    for (Object key : List.of("{'id':'a'}", struct("id STRING", "{'id':'a'}"))) {
      for (Object value : List.of("{'v':1}", struct("v INT", "{'v':1}"))) {
        assertThat(show(apply(sql, record(key, value)))).isEqualTo("1 -> {'v':1,'id':'a'}");
      }
      assertThat(show(apply("SELECT * PARTITION BY STRUCT(k := id)", record(key, "{'v':1}"))))
          .isEqualTo("{'k':'a'} -> {'v':1}");
    }
  }

  @Test
  void partOfAKeyIsNamedAfterTheSameExpressionOnly() {
    assertThat(
            show(
                apply(
                    "SELECT m['A'] AS x, M['a'] AS y PARTITION BY m['a'], id",
                    record(null, "{'id':1,'m':{'A':2,'a':3}}"))))
        .isEqualTo("{'y':3,'id':1} -> {'x':2,'y':3}");
  }

  @Test
  void recordWithNoKeyGivesTheSameWhereverTheTaskStarts() {
    SinkRecord keyless = record(null, struct("v INT", "{'v':2}"));
    Select<SinkRecord> running = Transforms.select("SELECT id, v");
    running.apply(record(struct("id INT", KEY), struct("v INT", "{'v':1}")));

    SinkRecord first = apply("SELECT id, v", keyless);

    assertThat(show(first)).isEqualTo("null -> {'id':null,'v':2}");
    assertThat(running.apply(keyless)).isEqualTo(first);
    assertThatThrownBy(() -> apply("SELECT v WHERE amount > 0", keyless))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("the record has no key");
  }

  private static Map<String, String> selects(String... statements) {
    Map<String, String> connector = new HashMap<>();
    for (int i = 0; i < statements.length; i++) {
      connector.merge("stages", "s" + i, (first, next) -> first + "," + next);
      connector.put("stages.s" + i + ".type", Select.class.getName());
      connector.put("stages.s" + i + ".sql", statements[i]);
    }
    return connector;
  }

  private static Map<String, String> guarded(String list, Class<?> type, String... settings) {
    Map<String, String> connector =
        Transforms.options(
            list + "=s",
            list + ".s.type=" + type.getName(),
            list + ".s.predicate=p",
            "predicates=p",
            "predicates.p.type=" + Where.class.getName(),
            "predicates.p.condition=v = 'open'");
    Transforms.options(settings)
        .forEach((name, value) -> connector.put(list + ".s." + name, value));
    return connector;
  }

  private static List<String> changes(
      Destination destination, Map<String, String> connector, SinkRecord... records) {
    return Transforms.chained(connector, destination, RetractionTest::change, records);
  }

  /** An event as its operation, its key and its two rows. */
  private static String change(SinkRecord record) {
    Object value = record.value();
    if (!Envelope.isChangeEvent(value)) {
      return show(record);
    }
    Transforms.value(record);
    return String.join(
        " ",
        (String) Rows.get(value, "op"),
        Transforms.json(record.keySchema(), record.key()),
        Transforms.json(null, Rows.get(value, "before")),
        Transforms.json(null, Rows.get(value, "after")));
  }

  private static SinkRecord event(boolean schemas, String op, String before, String after) {
    return record(
        KEY,
        schemas
            ? Data.envelope(
                op,
                before == null ? null : Data.struct(FIELDS, before),
                after == null ? null : Data.struct(FIELDS, after))
            : "{'before':" + before + ",'after':" + after + ",'op':'" + op + "'}");
  }
}
