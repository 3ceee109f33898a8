package io.tenon.connect.transforms;

import static io.tenon.connect.transforms.Transforms.options;
import static io.tenon.connect.transforms.Transforms.record;
import static io.tenon.connect.transforms.Transforms.show;
import static io.tenon.connect.transforms.Transforms.staged;
import static io.tenon.connect.transforms.Transforms.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.localstack.fixture.Data;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The events have the fields that each format's own documentation and source give them. */
class ToUpsertTest {
  private static final String MAXWELL_KEY = "{'database':'shop','table':'orders','pk.id':1}";
  private static final String MAXWELL_COLUMNS =
      "database STRING, table STRING, type STRING, position STRING, data STRUCT<ID BIGINT, qty"
          + " INT>, old STRUCT<ID BIGINT, qty INT>";
  private static final String DEBEZIUM_ROW = "STRUCT<id INT, code STRING>";
  private static final String DEBEZIUM_COLUMNS =
      "before "
          + DEBEZIUM_ROW
          + ", after "
          + DEBEZIUM_ROW
          + ", op STRING, source STRUCT<lsn BIGINT, db STRING, schema STRING, table STRING>";
  private static final String CANAL_COLUMNS =
      "type STRING, isDdl BOOLEAN, es BIGINT, pkNames ARRAY<STRING>, data ARRAY<STRUCT<id BIGINT,"
          + " qty INT>>, old ARRAY<STRUCT<id BIGINT, qty INT>>";

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void debeziumGivesRowsAndTombstonesUnderItsOwnKey(boolean schemas) {
    String row = "{'id':1,'code':'a'}";

    assertThat(
            staged(
                ToUpsert.class,
                options("op.field=__op", "position.field=__position"),
                debezium(schemas, "r", null, row),
                debezium(schemas, "u", null, row),
                debezium(schemas, "d", "{'id':1,'code':''}", null),
                record("{'id':1}", null)))
        .containsExactly(
            "{'id':1} -> {'id':1,'code':'a','__op':'r','__position':77}",
            "{'id':1} -> {'id':1,'code':'a','__op':'u','__position':77}",
            "{'id':1} -> null",
            "{'id':1} -> null");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void otherKeyFieldsNeedDebeziumsWholeFormerRow(boolean schemas) {
    List<String> results =
        staged(
            ToUpsert.class,
            options("key.fields= CODE "),
            debezium(schemas, "u", "{'id':1,'code':'a'}", "{'id':1,'code':'b'}"),
            debezium(schemas, "d", "{'id':1,'code':'b'}", null),
            debezium(schemas, "d", "{'id':1,'code':''}", null),
            debezium(schemas, "u", null, "{'id':1,'code':'b'}"),
            record("{'id':1}", null));

    assertThat(results.subList(0, 3))
        .containsExactly(
            "{'code':'a'} -> null", "{'code':'b'} -> {'id':1,'code':'b'}", "{'code':'b'} -> null");
    assertThat(results.subList(3, results.size()))
        .hasSize(2)
        .allMatch(result -> result.contains("REPLICA IDENTITY FULL"));
  }

  @Test
  void placeholderIsNeverTakenForAKey() {
    for (Object key : List.of("{'id':1}", "'text'")) {
      SinkRecord delete =
          record(key, "{'op':'d','before':{'id':1,'email':'','status':'new'},'after':null}");

      assertThatThrownBy(() -> transform(delete, "key.fields=email"))
          .hasMessageContaining("REPLICA IDENTITY FULL");
    }
  }

  @Test
  void markerOfAnUnchangedValueIsNotPassedOffAsData() {
    SinkRecord update = debezium(true, "u", null, "{'id':1,'code':'__debezium_unavailable_value'}");

    assertThatThrownBy(() -> transform(update))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContainingAll("orders-3@42", "\"code\"");
    assertThat(show(transform(update, "on.unavailable.value=keep")))
        .contains("__debezium_unavailable_value");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void maxwellIsKeyedByItsRecordsKeyAndAChangedKeyIsRemoved(boolean schemas) {
    long position = (6L << 32) + 800;

    assertThat(
            staged(
                ToUpsert.class,
                options("op.field=op", "position.field=at"),
                maxwell(schemas, "bootstrap-start", "'data':{}"),
                maxwell(schemas, "bootstrap-insert", "'data':{'ID':1,'qty':1}"),
                maxwell(
                    schemas,
                    "update",
                    "'data':{'ID':1,'qty':2},'old':{'qty':1},'position':'master.000006:800'"),
                maxwell(schemas, "update", "'data':{'ID':2,'qty':2},'old':{'ID':1}"),
                maxwell(schemas, "delete", "'data':{'ID':2,'qty':2}")))
        .containsExactly(
            "{'ID':1} -> {'ID':1,'qty':1,'op':'r','at':null}",
            "{'ID':1} -> {'ID':1,'qty':2,'op':'u','at':" + position + "}",
            "{'ID':1} -> null",
            "{'ID':2} -> {'ID':2,'qty':2,'op':'u','at':null}",
            "{'ID':2} -> null");
  }

  @Test
  void maxwellsPrimaryKeyIsFoundWhereverItStands() {
    String insert =
        "{'database':'shop','table':'orders','type':'insert','data':{'a':1,'b':2,'c':3}%s}";

    assertThat(
            transform(record("['shop','orders',[{'b':2},{'a':1}]]", insert.formatted("")))
                .key()
                .toString())
        .isEqualTo("{b=2, a=1}");
    assertThat(transform(record(null, insert.formatted(",'primary_key_columns':['c']"))).key())
        .isEqualTo(Map.of("c", 3L));
    assertThatThrownBy(
            () ->
                transform(
                    record(
                        "{'database':'shop','table':'orders','_uuid':'u'}", insert.formatted(""))))
        .hasMessageContaining("set key.fields");
    assertThatThrownBy(() -> transform(record(null, insert.formatted("")), "key.fields=d"))
        .hasMessageContaining("not among [a, b, c]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void canalsStatementBecomesItsRowsWithOldKeysRemovedFirst(boolean schemas) {
    assertThat(
            staged(
                ToUpsert.class,
                options("position.field=at"),
                canal(schemas, "INSERT", "[{'id':'1','qty':'5'},{'id':'2','qty':null}]", "null"),
                canal(
                    schemas,
                    "UPDATE",
                    "[{'id':'2','qty':'5'},{'id':'3','qty':null}]",
                    "[{'id':'1'},{'id':'2'}]"),
                canal(schemas, "DELETE", "[{'id':'3','qty':null}]", "null")))
        .containsExactly(
            "{'id':1} -> {'id':1,'qty':5,'at':1000}",
            "{'id':2} -> {'id':2,'qty':null,'at':1000}",
            "{'id':1} -> null",
            "{'id':2} -> null",
            "{'id':2} -> {'id':2,'qty':5,'at':1000}",
            "{'id':3} -> {'id':3,'qty':null,'at':1000}",
            "{'id':3} -> null");
  }

  @Test
  void canalsTextBecomesWhatItsColumnHolds() {
    SinkRecord insert =
        record(
            null,
            "{'type':'INSERT','isDdl':false,'pkNames':['id'],'data':[{'id':'18446744073709551615','photo':'\\u00ff\\u0001','price':'19.90','ratio':'0.5','zip':'007'}],'mysqlType':{'id':'bigint(20)"
                + " unsigned','photo':'VARBINARY(8)','price':'decimal(6,2)','ratio':'double','zip':'varchar(5)'}}");

    assertThat(Json.read(Transforms.value(transform(insert)).replace('\'', '"')))
        .isEqualTo(
            Map.of(
                "id",
                "18446744073709551615",
                "photo",
                "/wE=",
                "price",
                new BigDecimal("19.9"),
                "ratio",
                new BigDecimal("0.5"),
                "zip",
                "007"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          enum('new','paid')    | 2    | paid
          enum('new','paid')    | paid | paid
          ENUM('0', '1')        | 1    | 0
          enum('it''s, (a','B') | 1    | it's, (a
          enum('new')           | 0    | ``
          set('a','b')          | 3    | a,b
          set('a','b','C')      | 4    | C
          set('a')              | 0    | ``
          enum('new')           | 2    | !past the 1 labels
          set('a')              | 2    | !past the 1 labels
          enum                  | 1    | !content-compatible=true
          """)
  void canalsNumberOfALabelBecomesTheLabel(String type, String sent, String label) {
    for (Object row :
        List.of(
            Map.of("id", "1", "v", sent),
            Data.struct("id:string v:string", "{'id':'1','v':'" + sent + "'}"))) {
      SinkRecord insert =
          record(
              null,
              Map.of(
                  "type",
                  "INSERT",
                  "pkNames",
                  List.of("id"),
                  "data",
                  List.of(row),
                  "mysqlType",
                  Map.of("v", type)));

      if (label.startsWith("!")) {
        assertThatThrownBy(() -> transform(insert))
            .hasMessageContainingAll("\"v\"", label.substring(1));
      } else {
        assertThat(Rows.get(transform(insert).value(), "v")).isEqualTo(label);
      }
    }
  }

  @Test
  void transformReportsAnEventThatMustBecomeSeveral() {
    for (SinkRecord several :
        List.of(
            canal(false, "INSERT", "[{'id':'1'},{'id':'2'}]", "null"),
            maxwell(false, "update", "'data':{'ID':2},'old':{'ID':1}"))) {
      assertThatThrownBy(() -> transform(several))
          .isInstanceOf(BadRecordException.class)
          .hasMessageContaining("stages");
    }
  }

  @Test
  void truncateIsABadRecordAndOtherEventsWithNoRowAreCounted() throws Exception {
    List<SinkRecord> truncates =
        List.of(
            debezium(false, "t", null, null),
            canal(false, "TRUNCATE", "null", "null"),
            maxwell(false, "table-drop", "'sql':''"));
    truncates.forEach(
        truncate ->
            assertThatThrownBy(() -> transform(truncate)).hasMessageContaining("on.truncate=drop"));

    try (ToUpsert<SinkRecord> lenient = new ToUpsert<>()) {
      lenient.configure(options("on.truncate=drop"));
      truncates.forEach(truncate -> assertThat(lenient.apply(truncate)).isNull());
      assertThat(lenient.apply(canal(false, "ALTER", "null", "null"))).isNull();
      MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
      ObjectName bean =
          beans
              .queryNames(new ObjectName("io.tenon.connect:type=to-upsert,*"), null)
              .iterator()
              .next();
      assertThat(beans.getAttribute(bean, "events-skipped")).isEqualTo(4L);
    }
  }

  @Test
  void whatIsNoEventIsABadRecordThatSaysWhy() {
    Map.of(
            record(null, "{'id':1}"), "no change event",
            record(null, "{'schema':{},'payload':{'op':'c'}}"), "schemas.enable=true",
            record(null, Transforms.bytes("{}")), "value.format",
            canal(false, "UPDATE", "null", "null"), "binlog_format=ROW",
            canal(false, "UPDATE", "[{'id':'1'},{'id':'2'}]", "[{'id':'0'}]"), "differ in length",
            maxwell(false, "upsert", "'data':{}"), "no event of the type")
        .forEach(
            (bad, problem) ->
                assertThatThrownBy(() -> transform(bad))
                    .isInstanceOf(BadRecordException.class)
                    .hasMessageContaining(problem));
  }

  @Test
  void tablesThatShareATopicAreRoutedApart() {
    assertThat(
            transform(
                    maxwell(false, "delete", "'data':{'ID':1}"),
                    "topic.format=${database}.${table}")
                .topic())
        .isEqualTo("shop.orders");
    assertThat(
            transform(
                    debezium(true, "c", null, "{'id':1}"),
                    "topic.format=${topic}-${database}-${schema}")
                .topic())
        .isEqualTo("orders-shop-public");
    assertThatThrownBy(() -> transform(record(null, null), "topic.format=${tabel}"))
        .isInstanceOf(ConfigException.class);
  }

  @Test
  void bytesLeaveAsBytes() {
    SinkRecord mirrored =
        record(
            Transforms.bytes(MAXWELL_KEY),
            Transforms.bytes(
                "{'database':'shop','table':'orders','type':'insert','data':{'id':1,'qty':2}}"));

    SinkRecord row = transform(mirrored, "key.format=JSON", "value.format=JSON");

    assertThat(row.key()).isEqualTo(Transforms.bytes("{'id':1}"));
    assertThat(row.value()).isEqualTo(Transforms.bytes("{'id':1,'qty':2}"));
  }

  private static SinkRecord transform(SinkRecord record, String... settings) {
    try (ToUpsert<SinkRecord> toUpsert = new ToUpsert<>()) {
      toUpsert.configure(options(settings));
      return toUpsert.apply(record);
    }
  }

  private static SinkRecord debezium(boolean schemas, String op, String before, String after) {
    String event =
        "{'before':%s,'after':%s,'op':'%s','source':{'lsn':77,'db':'shop','schema':'public','table':'orders'}}"
            .formatted(before, after, op);
    return record(
        schemas ? struct("id INT", "{'id':1}") : "{'id':1}",
        inForm(schemas, DEBEZIUM_COLUMNS, event));
  }

  private static SinkRecord maxwell(boolean schemas, String type, String rest) {
    return record(
        MAXWELL_KEY,
        inForm(
            schemas,
            MAXWELL_COLUMNS,
            "{'database':'shop','table':'orders','type':'" + type + "','ts':1," + rest + "}"));
  }

  private static SinkRecord canal(boolean schemas, String type, String data, String old) {
    String event =
        "{'database':'shop','table':'orders','type':'%s','isDdl':false,'es':1000,'pkNames':['id'],'mysqlType':{'id':'bigint(20)','qty':'int'},'data':%s,'old':%s}"
            .formatted(type, data, old);
    return record(null, inForm(schemas, CANAL_COLUMNS, event));
  }

  private static Object inForm(boolean schemas, String columns, String json) {
    return schemas ? struct(columns, json) : json;
  }
}
