package io.tenon.connect.transforms;

import static io.tenon.connect.transforms.Transforms.apply;
import static io.tenon.connect.transforms.Transforms.record;
import static io.tenon.connect.transforms.Transforms.show;
import static io.tenon.connect.transforms.Transforms.struct;
import static io.tenon.connect.transforms.Transforms.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.TaskFailure;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.localstack.fixture.Data;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A changelog still makes the right table after Select and Where. */
class ChangelogTest {
  private static final String FIELDS = "id:int32 qty:int32 card:string";
  private static final String OLD = "{'id':1,'qty':0,'card':'1234'}";
  private static final String NEW = "{'id':1,'qty':5,'card':'5678'}";
  private static final String KEY = "{'shop':'a','id':1}";

  static Stream<Object> keys() {
    return Stream.of(KEY, struct("shop STRING, id INT", KEY));
  }

  @Test
  void tombstonePassesWithItsKeyAndHeadersUnlessItIsDropped() {
    SinkRecord tombstone = record("'k1'", null);
    tombstone.headers().addString("trace", "t");

    assertThat(apply("SELECT qty * 2 AS twice WHERE qty > 1", tombstone)).isSameAs(tombstone);
    assertThat(apply("SELECT qty", tombstone, "on.delete=drop")).isNull();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void envelopeStaysOneAndItsFormerRowIsProjectedToo(boolean schemas) {
    String sql = "SELECT id, 10 / qty AS each, MASK(card) AS card WHERE qty > 1";

    SinkRecord update = apply(sql, record(KEY, event(schemas, "u", OLD, NEW)));
    SinkRecord delete = apply(sql, record(KEY, event(schemas, "d", OLD, null)));

    assertThat(Json.read(value(update).replace('\'', '"')))
        .isEqualTo(
            Json.read(
                "{'before':{'id':1,'each':null,'card':'nnnn'},'after':{'id':1,'each':2,'card':'nnnn'},'op':'u'}"
                    .replace('\'', '"')));
    assertThat(Envelope.operationOf(delete.value())).isEqualTo(Operation.DELETE);
    assertThat(value(delete)).contains("nnnn").doesNotContain("1234");
    assertThat(delete.valueSchema()).isEqualTo(update.valueSchema());
    assertThat(value(apply(sql, record(KEY, event(schemas, "u", NEW, OLD)))))
        .contains("'op':'d'", "nnnn")
        .doesNotContain("5678");
    assertThat(apply(sql, record(KEY, event(schemas, "d", OLD, null)), "on.delete=drop")).isNull();
  }

  @Test
  void truncatePassesUnchanged() {
    SinkRecord truncate = record(null, "{'op':'t','source':{}}");

    assertThat(apply("SELECT id WHERE qty > 1 PARTITION BY qty", truncate, "on.delete=drop"))
        .isSameAs(truncate);
    assertThat(where("ROWKEY->id > 0", "deletes.match=true").test(truncate)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void markerOfAnUnchangedValuePassesOnlyThroughABareColumn(boolean schemas) {
    SinkRecord update =
        record(
            KEY,
            event(schemas, "u", null, "{'id':1,'qty':5,'card':'__debezium_unavailable_value'}"));

    for (String items : List.of("card", "card AS pan, qty", "*, 1 one")) {
      assertThat(value(apply("SELECT " + items, update)))
          .contains("'__debezium_unavailable_value'");
    }
    for (String use :
        List.of(
            "UCASE(card)",
            "COALESCE(card, '')",
            "* WHERE card IS NULL",
            "* PARTITION BY card",
            "* PARTITION BY qty, card")) {
      assertThatThrownBy(() -> apply("SELECT " + use, update))
          .isInstanceOf(BadRecordException.class)
          .hasMessageContaining("REPLICA IDENTITY FULL");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void rowThatStopsMatchingBecomesATombstone(boolean schemas) {
    for (Object value :
        List.of(event(schemas, "u", NEW, OLD), schemas ? Data.struct(FIELDS, OLD) : OLD)) {
      SinkRecord result =
          apply("SELECT id WHERE qty > 1", record("1", value), "on.filtered=Tombstone");

      assertThat(show(result)).isEqualTo("1 -> null");
      assertThat(result.valueSchema()).isNull();
    }
  }

  @ParameterizedTest
  @MethodSource("keys")
  void deleteIsRekeyedJustAsItsRowIfTheNewKeyFollowsFromTheOld(Object key) {
    for (String parts :
        List.of("id", "id + 1, UCASE(shop)", "ROWTOPIC || ROWKEY->id", "STRUCT(n := id)")) {
      for (boolean schemas : List.of(true, false)) {
        Select<SinkRecord> select =
            Transforms.select(
                "SELECT * WHERE qty > 1 PARTITION BY " + parts, "on.filtered=tombstone");
        SinkRecord row = select.apply(record(key, event(schemas, "c", null, NEW)));

        for (Object value :
            Arrays.asList(null, event(schemas, "d", OLD, null), event(schemas, "u", NEW, OLD))) {
          SinkRecord delete = select.apply(record(key, value));
          assertThat(delete.key()).isEqualTo(row.key()).isNotEqualTo(Data.of(key).value());
          assertThat(delete.keySchema()).isEqualTo(row.keySchema());
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("keys")
  void deleteIsNeverGivenAKeyThatMayBeAnotherRows(Object key) {
    for (String parts :
        List.of("qty", "id, qty", "id + ROWOFFSET", "HEADER('h')", "UNIX_TIMESTAMP()")) {
      String sql = "SELECT * WHERE qty > 1 PARTITION BY " + parts;
      for (Object value : Arrays.asList(null, event(true, "d", "{'id':1}", null))) {
        assertThatThrownBy(() -> apply(sql, record(key, value)))
            .isInstanceOf(BadRecordException.class)
            .hasMessageContaining("on.delete=drop");
        assertThat(apply(sql, record(key, value), "on.delete=drop")).isNull();
      }
      assertThatThrownBy(() -> apply(sql, record(key, OLD), "on.filtered=tombstone"))
          .isInstanceOf(BadRecordException.class)
          .hasMessageContaining("on.filtered=drop");
    }
  }

  @ParameterizedTest
  @MethodSource("keys")
  void nameThatDiffersInKeyAndValueIsNoNewKey(Object key) {
    assertThatThrownBy(() -> apply("SELECT * PARTITION BY id", record(key, "{'id':2}")))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("differ in \"id\"");
  }

  @ParameterizedTest
  @MethodSource("keys")
  void tombstoneIsRoutedOnlyByItsKeyAndTopic(Object key) {
    assertThat(
            apply("SELECT *", record(key, null), "topic.expression=ROWTOPIC || '_' || shop")
                .topic())
        .isEqualTo("orders_a");
    assertThatThrownBy(() -> apply("SELECT *", record(key, null), "topic.expression=card"))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("topic.expression needs more than the key");
    assertThatThrownBy(
            () ->
                apply(
                    "SELECT * WHERE qty > 1",
                    record(key, OLD),
                    "topic.expression=card",
                    "on.filtered=tombstone"))
        .hasMessageContaining("on.filtered=drop");
  }

  @Test
  void whereReadsRowsEnvelopesAndBytes() {
    assertThat(where("qty > 1").test(record(null, NEW))).isTrue();
    assertThat(where("qty > 1").test(record(null, Data.struct(FIELDS, OLD)))).isFalse();
    assertThat(where("qty > 1").test(record(null, event(true, "u", OLD, NEW)))).isTrue();
    assertThat(where("NOT (absent > 1)").test(record(null, NEW))).isFalse();
    assertThat(where("qty > 1", "value.format=JSON").test(record(null, Transforms.bytes(NEW))))
        .isTrue();
    assertThatThrownBy(() -> where("qty > 1").test(record(null, Transforms.bytes(NEW))))
        .isInstanceOf(TaskFailure.class);
    assertThatThrownBy(() -> where("1 / qty > 1").test(record(null, OLD)))
        .isInstanceOf(BadRecordException.class);
  }

  @ParameterizedTest
  @MethodSource("keys")
  void whereJudgesADeleteByItsKeyItsOptionOrItsRow(Object key) {
    for (Object value : Arrays.asList(null, event(false, "d", NEW, null))) {
      assertThat(where("id = 1").test(record(key, value))).isTrue();
      assertThat(where("id = 2", "deletes.match=true").test(record(key, value))).isFalse();
      assertThat(where("qty > 1").test(record(key, value))).isEqualTo(value != null);
      assertThat(where("qty > 1", "deletes.match=false").test(record(key, value))).isFalse();
      assertThat(where("HEADER('h') = 'x'", "deletes.match=true").test(record(key, value)))
          .isTrue();
      assertThat(where("qty > 1", "deletes.match=true").test(record(key, value))).isTrue();
    }
  }

  private static Where<SinkRecord> where(String condition, String... settings) {
    Where<SinkRecord> where = new Where<>();
    Map<String, String> options = Transforms.options(settings);
    options.put("condition", condition);
    where.configure(options);
    return where;
  }

  private static Object event(boolean schemas, String op, String before, String after) {
    return schemas
        ? Data.envelope(
            op,
            before == null ? null : Data.struct(FIELDS, before),
            after == null ? null : Data.struct(FIELDS, after))
        : "{'before':" + before + ",'after':" + after + ",'op':'" + op + "'}";
  }
}
