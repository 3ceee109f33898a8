package io.tenon.connect.transforms;

import static io.tenon.connect.transforms.Transforms.apply;
import static io.tenon.connect.transforms.Transforms.bytes;
import static io.tenon.connect.transforms.Transforms.options;
import static io.tenon.connect.transforms.Transforms.record;
import static io.tenon.connect.transforms.Transforms.show;
import static io.tenon.connect.transforms.Transforms.staged;
import static io.tenon.connect.transforms.Transforms.struct;
import static io.tenon.connect.transforms.Transforms.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.converters.AvroFormatConverter;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.TaskFailure;
import io.tenon.connect.localstack.fixture.Data;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Timestamp;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What a statement does to plain records. */
class SelectTest {
  private static final String COLUMNS =
      "orderId BIGINT, qty INT, country STRING, address STRUCT<City STRING, zip INT>";
  private static final String ORDER =
      "{'orderId':7,'qty':2,'country':'NO','address':{'City':'Oslo','zip':150}}";

  static Stream<SinkRecord> orders() {
    return Stream.of(record("'k1'", struct(COLUMNS, ORDER)), record("'k1'", ORDER));
  }

  @ParameterizedTest
  @MethodSource("orders")
  void pastedQueryFiltersAndLeavesTheRecordAsItIs(SinkRecord order) {
    assertThat(apply("SELECT * FROM orders WHERE (orderid % 2) != 0 EMIT CHANGES", order))
        .isSameAs(order);
    assertThat(
            apply(
                "select * -- all\n from ORDERS o /* even */ where O.ORDERID % 2 = 0 emit changes;",
                order))
        .isNull();
    assertThat(apply("SELECT * WHERE NOT (qty = NULL)", order)).isNull();
  }

  @ParameterizedTest
  @MethodSource("orders")
  void namesKeepTheSpellingOfTheInputOrTheAlias(SinkRecord order) {
    assertThat(
            value(
                apply(
                    "SELECT ORDERID, o.QTY AS Pieces, ADDRESS->CITY, qty + 1, orders.address.zip,"
                        + " qty * 2, CAST(ROWKEY AS STRING) k FROM orders AS o",
                    order)))
        .isEqualTo(
            "{'orderId':7,'Pieces':2,'City':'Oslo','KSQL_COL_0':3,'zip':150,'KSQL_COL_1':4,'k':'k1'}");
  }

  @ParameterizedTest
  @MethodSource("orders")
  void starsTakeTheFieldsOfTheRowOrOfAStruct(SinkRecord order) {
    assertThat(value(apply("SELECT o.*, address->*, 1 one FROM o", order)))
        .isEqualTo(ORDER.replaceFirst("}$", ",'City':'Oslo','zip':150,'one':1}"));
  }

  @ParameterizedTest
  @MethodSource("orders")
  void pseudoColumnsAndHeadersReadTheRecord(SinkRecord order) {
    SinkRecord stamped =
        order.newRecord("orders", 3, null, null, order.valueSchema(), order.value(), 1000L);
    stamped.headers().addString("Trace", "a").addBytes("Trace", bytes("b")).addInt("tries", 3);

    SinkRecord result =
        apply(
            "SELECT ROWTIME t, rowpartition p, ROWOFFSET o, ROWTOPIC n, HEADER('trace') h,"
                + " HEADER('none') e WHERE HEADER('tries') > 2",
            stamped);

    assertThat(value(result)).isEqualTo("{'t':1000,'p':3,'o':42,'n':'orders','h':'b','e':null}");
    assertThat(result.headers()).isEqualTo(stamped.headers());
    assertThat(result.timestamp()).isEqualTo(1000L);
  }

  @Test
  void columnsOfTheKeyAreFoundAsInKsqlDb() {
    for (Object key : List.of(struct("id BIGINT", "{'id':5}"), "{'id':5}")) {
      assertThat(
              value(apply("SELECT ID, AS_VALUE(id) AS copy, qty WHERE id = 5", record(key, ORDER))))
          .isEqualTo("{'id':5,'copy':5,'qty':2}");
    }
    assertThat(
            value(
                apply(
                    "SELECT ID, qty",
                    record(struct("id BIGINT", "{'id':5}"), struct(COLUMNS, ORDER)))))
        .isEqualTo("{'id':5,'qty':2}");
  }

  @Test
  void keyAbsentFromAMapIsNullAndOneThatMatchesTwiceIsRefused() {
    assertThat(value(apply("SELECT missing, gone->a", record(null, "{'id':1}"))))
        .isEqualTo("{'missing':null,'a':null}");
    assertThatThrownBy(() -> apply("SELECT id", record(null, "{'ID':1,'Id':2}")))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("spell it exactly");
  }

  @Test
  void logicalTypesParametersAndExplicitNullsAreKept() {
    Schema price =
        Decimal.builder(2).parameter("connect.decimal.precision", "6").doc("Gross").build();
    Schema micros =
        SchemaBuilder.int64().name("io.debezium.time.MicroTimestamp").version(1).build();
    Schema schema =
        SchemaBuilder.struct()
            .name("shop.Order")
            .version(3)
            .parameter("origin", "test")
            .field("at", Timestamp.SCHEMA)
            .field("day", org.apache.kafka.connect.data.Date.SCHEMA)
            .field("price", price)
            .field("small", Schema.INT8_SCHEMA)
            .field("exact", micros)
            .field("carrier", SchemaBuilder.string().optional().defaultValue("post").build())
            .build();
    Struct row =
        new Struct(schema)
            .put("at", new java.util.Date(1234))
            .put("day", new java.util.Date(86_400_000))
            .put("price", new BigDecimal("19.90"))
            .put("small", (byte) 1)
            .put("exact", 1_000_001L);

    for (String items : List.of("*", "at, day, price, small, exact, carrier")) {
      SinkRecord result = apply("SELECT " + items + " WHERE 1 = 1", record(null, row));
      assertThat(result.valueSchema()).isEqualTo(schema);
      assertThat(result.value()).isEqualTo(row);
    }
    Struct computed =
        (Struct)
            apply(
                    "SELECT TIMESTAMPADD(SECONDS, 1, exact) later, carrier IS NULL unset, *",
                    record(null, row))
                .value();
    assertThat(computed.get("later")).isEqualTo(2_000_001L);
    assertThat(computed.schema().field("later").schema().name()).isEqualTo(micros.name());
    assertThat(computed.get("unset")).isEqualTo(true);
    assertThat(computed.getWithoutDefault("carrier")).isNull();
  }

  @Test
  void requiredFieldOfANullStructBecomesOptional() {
    Schema geo = SchemaBuilder.struct().name("Geo").field("lat", Schema.FLOAT64_SCHEMA).build();
    Schema address = SchemaBuilder.struct().optional().field("geo", geo).build();
    Schema schema = SchemaBuilder.struct().field("address", address).build();
    Struct known =
        new Struct(schema)
            .put("address", new Struct(address).put("geo", new Struct(geo).put("lat", 1.5)));
    String sql = "SELECT address->geo, address->geo->lat, ARRAY[address->geo] places";

    assertThat(value(apply(sql, record(null, new Struct(schema)))))
        .isEqualTo("{'geo':null,'lat':null,'places':[null]}");
    assertThat(value(apply(sql, record(null, known))))
        .isEqualTo("{'geo':{'lat':1.5},'lat':1.5,'places':[{'lat':1.5}]}");
  }

  @Test
  void debeziumsDecimalOfAnyScaleIsComputedWith() {
    Schema any =
        SchemaBuilder.struct()
            .name("io.debezium.data.VariableScaleDecimal")
            .field("scale", Schema.INT32_SCHEMA)
            .field("value", Schema.BYTES_SCHEMA)
            .build();
    Struct row =
        new Struct(SchemaBuilder.struct().field("n", any).build())
            .put("n", new Struct(any).put("scale", 3).put("value", new byte[] {125}));

    assertThat(
            value(
                apply(
                    "SELECT n * 2 a, ROUND(n, 1) b, COALESCE(n, 0) c, -n d WHERE n < 1",
                    record(null, row))))
        .isEqualTo("{'a':0.250,'b':0.1,'c':0.125,'d':-0.125}");
  }

  @Test
  void computedMapIsOneThatKafkasConverterCanWrite() {
    SinkRecord result =
        apply(
            "SELECT qty * 1.5 a, 1.0 / (qty + 1) b, FROM_UNIXTIME(0) c, STRUCT(d := 1.5) e,"
                + " ARRAY[qty, 0.5] f",
            record(null, ORDER));

    assertThat(Data.json(result))
        .isEqualTo(
            "{'a':3.0,'b':'0.333333333333333333333','c':'1970-01-01T00:00:00Z','e':{'d':1.5},'f':[2,0.5]}");
  }

  @ParameterizedTest
  @MethodSource("orders")
  void partitionByGivesAValueOrARowOfSeveral(SinkRecord order) {
    assertThat(show(apply("SELECT qty PARTITION BY country", order)))
        .isEqualTo("'NO' -> {'qty':2}");
    assertThat(show(apply("SELECT qty + 1 AS more PARTITION BY COUNTRY, qty+1, qty * 2", order)))
        .isEqualTo("{'country':'NO','more':3,'KSQL_COL_0':4} -> {'more':3}");
    assertThat(show(apply("SELECT qty PARTITION BY NULL", order))).isEqualTo("null -> {'qty':2}");
  }

  @Test
  void sourcesRecordLeavesItsPartitionToTheProducerOnlyIfItMoves() {
    SourceRecord mirrored =
        new SourceRecord(
            Map.of(), Map.of("at", 1), "orders", 3, null, "k", null, Data.of(ORDER).value());

    assertThat(Transforms.<SourceRecord>select("SELECT qty").apply(mirrored).kafkaPartition())
        .isEqualTo(3);
    assertThat(
            Transforms.<SourceRecord>select("SELECT * PARTITION BY qty")
                .apply(mirrored)
                .kafkaPartition())
        .isNull();
    SourceRecord routed =
        Transforms.<SourceRecord>select("SELECT *", "topic.expression='eu'").apply(mirrored);
    assertThat(routed.kafkaPartition()).isNull();
    assertThat(routed.sourceOffset()).isEqualTo(mirrored.sourceOffset());
  }

  @ParameterizedTest
  @MethodSource("orders")
  void topicExpressionRoutesByTheInput(SinkRecord order) {
    SinkRecord routed =
        apply(
            "SELECT qty FROM orders o",
            order,
            "topic.expression=ROWTOPIC || '-' || LCASE(o.country)");

    assertThat(routed.topic()).isEqualTo("orders-no");
    assertThat(routed.originalTopic()).isEqualTo("orders");
    for (String wrong : List.of("NULLIF(country, 'NO')", "'two words'", "'..'", "''")) {
      assertThatThrownBy(() -> apply("SELECT *", order, "topic.expression=" + wrong))
          .isInstanceOf(BadRecordException.class)
          .hasMessageContaining("no topic's name");
    }
  }

  @Test
  void explodeMakesARecordOfEachElementInAStage() {
    String columns = "id INT, lines ARRAY<STRUCT<sku STRING, qty INT>>, notes ARRAY<STRING>";
    List<String> rows =
        List.of(
            "{'id':1,'lines':[{'sku':'a','qty':1},{'sku':'b','qty':2}],'notes':['n']}",
            "{'id':2,'lines':[],'notes':null}",
            "{'id':3,'lines':[{'sku':'c','qty':1},{'sku':'d','qty':0}],'notes':null}",
            "{'id':4,'lines':[{'sku':'e','qty':5}],'notes':null}");
    for (Function<String, Object> form :
        List.<Function<String, Object>>of(row -> row, row -> struct(columns, row))) {
      assertThat(
              staged(
                  Select.class,
                  options(
                      "sql=SELECT id, EXPLODE(lines)->SKU, 10 / EXPLODE(lines)->qty AS each,"
                          + " EXPLODE(notes) AS note"),
                  rows.stream()
                      .map(row -> record("9", form.apply(row)))
                      .toArray(SinkRecord[]::new)))
          .containsExactly(
              "9 -> {'id':1,'sku':'a','each':10,'note':'n'}",
              "9 -> {'id':1,'sku':'b','each':5,'note':null}",
              "bad: at position 33, 10 / EXPLODE(lines)->qty: division by zero",
              "9 -> {'id':4,'sku':'e','each':2,'note':null}");
    }
    assertThatThrownBy(() -> Transforms.select("SELECT EXPLODE(a)"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("stages");
  }

  @Test
  void bytesAreParsedIfAFormatIsSetAndLeaveAsBytes() {
    SinkRecord sale =
        record(null, new SchemaAndValue(Schema.BYTES_SCHEMA, bytes("{'kind': 'sale', 'n': 1}")));

    assertThat(apply("SELECT * WHERE kind = 'sale'", sale, "value.format=json")).isSameAs(sale);
    assertThat(apply("SELECT * WHERE kind = 'refund'", sale, "value.format=JSON")).isNull();
    SinkRecord projected =
        apply(
            "SELECT n + 1 AS m PARTITION BY kind",
            sale,
            "value.format=JSON",
            "value.format.schema=kind STRING, n INT",
            "key.format=KAFKA");
    assertThat(projected.value()).isEqualTo(bytes("{'m':2}"));
    assertThat(projected.key()).isEqualTo(bytes("sale"));
    assertThat(
            apply(
                    "SELECT n",
                    record(null, new SchemaAndValue(Schema.STRING_SCHEMA, "{\"n\":1,\"o\":2}")),
                    "value.format=JSON")
                .value())
        .isEqualTo("{\"n\":1}");
    assertThatThrownBy(() -> apply("SELECT n", record(null, bytes("{")), "value.format=JSON"))
        .isInstanceOf(BadRecordException.class);
  }

  @Test
  void bytesWithNoFormatFailTheTaskUnlessNoFieldIsRead() {
    for (Schema schema : Arrays.asList(Schema.BYTES_SCHEMA, null)) {
      SinkRecord sale = record(null, new SchemaAndValue(schema, bytes("{'kind':'sale'}")));

      assertThatThrownBy(() -> apply("SELECT * WHERE kind = 'sale'", sale))
          .isInstanceOf(TaskFailure.class)
          .hasMessageContainingAll("the value is bytes", "value.format");
      assertThat(apply("SELECT * WHERE ROWTOPIC = 'orders'", sale)).isSameAs(sale);
    }
    assertThatThrownBy(() -> apply("SELECT kind", record(null, "42")))
        .isInstanceOf(BadRecordException.class);
  }

  @Test
  void avroIsParsedAndWrittenWithTheSchemaOfTheResult() {
    Map<String, String> registry = Map.of("schema.registry.url", Servers.STACK.registry().url());
    AvroFormatConverter avro = new AvroFormatConverter();
    avro.configure(registry, false);
    Struct order = struct(COLUMNS, ORDER);
    SinkRecord mirrored = record(null, avro.fromConnectData("orders", order.schema(), order));

    SinkRecord result =
        apply(
            "SELECT qty * 1.5 AS weight, STRUCT(c := country) AS place, ARRAY[address] AS stops",
            mirrored,
            "value.format=AVRO",
            "value.format.schema.registry.url=" + registry.get("schema.registry.url"),
            "topic.expression='weights'");

    SchemaAndValue read = avro.toConnectData("weights", (byte[]) result.value());
    assertThat(Transforms.json(read.schema(), read.value()))
        .isEqualTo("{'weight':3.0,'place':{'c':'NO'},'stops':[{'City':'Oslo','zip':150}]}");
  }

  @Test
  void newKeyOfRawRecordsNeedsAFormat() {
    assertThatThrownBy(
            () ->
                apply(
                    "SELECT * PARTITION BY qty",
                    record(bytes("k"), bytes(ORDER)),
                    "value.format=JSON"))
        .isInstanceOf(TaskFailure.class)
        .hasMessageContaining("set key.format");
  }

  @Test
  void recordWithNoKeyHasNullInTheKeysColumns() {
    Select<SinkRecord> select = Transforms.select("SELECT id, qty");
    select.apply(record(struct("id BIGINT", "{'id':5}"), struct(COLUMNS, ORDER)));

    assertThat(value(select.apply(record(null, struct(COLUMNS, ORDER)))))
        .isEqualTo("{'id':null,'qty':2}");
  }

  @Test
  void plusBetweenTwoNumbersAsTextIsAmbiguous() {
    assertThat(value(apply("SELECT a + b AS c", record(null, "{'a':'No. ','b':'3'}"))))
        .isEqualTo("{'c':'No. 3'}");
    assertThatThrownBy(() -> apply("SELECT a + b", record(null, "{'a':'19.90','b':'3.50'}")))
        .hasMessageContaining("CAST one to add them");
  }

  @Test
  void eachSchemaGetsItsOwnPlanOnce() {
    Select<SinkRecord> select = Transforms.select("SELECT n + n AS twice");
    Schema first = select.apply(record(null, struct("n INT", "{'n':1}"))).valueSchema();

    assertThat(value(select.apply(record(null, struct("pad INT, n STRING", "{'n':'a'}")))))
        .isEqualTo("{'twice':'aa'}");
    assertThat(select.apply(record(null, struct("n INT", "{'n':2}"))).valueSchema())
        .isSameAs(first);
  }
}
