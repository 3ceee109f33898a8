package io.tenon.connect.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.UnionValues;
import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.fixture.PostgresEvents;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A Variant, a Dynamic and a Geometry store each value under its own type. */
class OwnTypesTest {
  private static final String ONE_OF = "io.confluent.connect.protobuf.Union.choice";
  private static final String UNCHANGED = "'__debezium_unavailable_value'";

  @RegisterExtension final TestServer db = new TestServer();

  @ParameterizedTest
  @ValueSource(strings = {UnionValues.AVRO, "io.confluent.connect.json.OneOf", ONE_OF})
  void branchOfAUnionLandsUnderItsOwnType(String name) {
    db.appendTable("id Int32, v Variant(String, Int32), d Dynamic");
    Schema union = union(name, Schema.OPTIONAL_STRING_SCHEMA, Schema.OPTIONAL_INT32_SCHEMA);

    write(union, branch(union, 0, "oak"), branch(union, 1, 7), branch(union, 0, "7"), null);

    assertThat(stored())
        .containsExactly(
            "String|oak|String|oak", "Int32|7|Int32|7", "String|7|String|7", "None|null|None|null");
  }

  @Test
  void branchThatOnlyItsNameTellsApartKeepsThatName() {
    db.appendTable("id Int32, v Variant(String, Map(String, Nullable(String))), d Dynamic");
    db.execute("CREATE TABLE plain (v Variant(String, Int32)) ENGINE = Memory");
    Schema union = union(ONE_OF, Schema.OPTIONAL_STRING_SCHEMA, Schema.OPTIONAL_STRING_SCHEMA);
    Struct second = branch(union, 1, "x");

    write(union, second);
    Struct row = new Struct(SchemaBuilder.struct().field("v", union).build()).put("v", second);

    assertThat(db.rows("SELECT v, d FROM t")).containsExactly("{'b0':NULL,'b1':'x'}|{'b1':'x'}");
    assertThat(db.sink().route("plain", null, row).flush().deadLetters())
        .singleElement()
        .asString()
        .contains("only its name");
  }

  @Test
  void eachRecordOfAUnionFindsItsTuple() {
    db.appendTable("id Int32, v Variant(Tuple(a Int32, b Int32), Tuple(b Int32)), d Dynamic");
    Struct both = Data.struct("a:int32 b:int32", "{'a':1,'b':2}");
    Struct one = Data.struct("b:int32", "{'b':3}");
    Schema union = union(UnionValues.AVRO, both.schema(), one.schema());

    write(union, branch(union, 0, both), branch(union, 1, one));
    db.intolerantSink("name=other").add(null, "{'id':2,'v':{'B':4}}").flush();

    assertThat(db.rows("SELECT v FROM t ORDER BY id")).containsExactly("(1,2)", "(3)", "(4)");
  }

  @Test
  void plainValuesKeepTheirKinds() {
    tableOfSimilarTypes("Bool, Int16, Float64, String, Array(Int64)");
    SinkRun sink = db.intolerantSink();
    List<String> values = List.of("true", "7", "7.5", "'7'", "[7]");
    values.forEach(
        value ->
            sink.add(null, "{'id':%s,'v':%s,'d':%2$s}".formatted(values.indexOf(value), value)));
    sink.flush();

    assertThat(stored())
        .containsExactly(
            "Bool|true|Bool|true",
            "Int16|7|Int64|7",
            "Float64|7.5|Float64|7.5",
            "String|7|String|7",
            "Array(Int64)|[7]|Array(Nullable(Int64))|[7]");
  }

  @ParameterizedTest
  @CsvSource({"''", "HOLD", "LOSE_REPLY"})
  void logicalValuesKeepTheirTypesAlsoWhenAnInsertIsSettled(String fault) {
    tableOfSimilarTypes(
        "Date32, DateTime64(6, 'UTC'), Time64(6), Decimal(9, 2), UUID, Point, String");
    String uuid = "f81d4fae-7dec-11d0-a765-00a0c91e6bf6";
    Struct point = LogicalTypesTest.geometry("POINT(3 4)");
    Schema union =
        union(
            UnionValues.AVRO,
            SchemaBuilder.int32().name("io.debezium.time.Date").optional().build(),
            SchemaBuilder.int64().name("io.debezium.time.MicroTimestamp").optional().build(),
            SchemaBuilder.int64().name("io.debezium.time.MicroTime").optional().build(),
            Decimal.builder(2).optional().build(),
            SchemaBuilder.string().name("io.debezium.data.Uuid").optional().build(),
            point.schema());
    List<Object> values = List.of(2_932_896, 1L, -1L, new BigDecimal("1.25"), uuid, point);
    Struct[] branches =
        IntStream.range(0, values.size())
            .mapToObj(i -> branch(union, i, values.get(i)))
            .toArray(Struct[]::new);
    if (!fault.isEmpty()) {
      db.crash(Gateway.Kind.valueOf(fault), sink -> add(sink, union, branches));
      db.execute("INSERT INTO t (id) VALUES (99)", "OPTIMIZE TABLE t FINAL");
    }

    add(db.task(), union, branches).flush();

    assertThat(stored())
        .containsExactly(
            "Date32|9999-12-31|Date32|9999-12-31",
            "DateTime64(6, 'UTC')|1970-01-01 00:00:00.000001|".repeat(2).replaceAll(".$", ""),
            "Time64(6)|-00:00:00.000001|Time64(6)|-00:00:00.000001",
            "Decimal(9, 2)|1.25|Decimal(38, 2)|1.25",
            "UUID|" + uuid + "|UUID|" + uuid,
            "Point|(3,4)|String|SRID=4326;POINT(3 4)");
  }

  @Test
  void geometryKeepsItsShape() {
    db.appendTable("g Geometry");
    SinkRun sink = db.intolerantSink("geo.srid=3857");
    List<String> shapes =
        List.of("LineString", "MultiLineString", "MultiPolygon", "Point", "Polygon");
    shapes.forEach(shape -> sink.add(null, "{'g':'SRID=3857;" + shape + " EMPTY'}"));
    sink.flush();

    assertThat(db.rows("SELECT variantType(g) FROM t")).containsExactlyInAnyOrderElementsOf(shapes);
  }

  @Test
  void valueThatIsNestedTooDeeplyIsABadRecord() {
    db.appendTable("d Dynamic");
    SinkRun sink = db.sink();
    for (int depth : List.of(Json.MAX_DEPTH, Json.MAX_DEPTH + 1)) {
      sink.add(null, "{'d':" + "[".repeat(depth) + "1" + "]".repeat(depth) + "}");
    }

    assertThat(sink.flush().deadLetters()).singleElement().asString().contains("t-0@1", "100 deep");
    assertThat(db.rows("SELECT count() FROM t")).containsExactly("1");
  }

  /** The table's only column is of the type, so no other can tell whether its row was stored. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      quoteCharacter = '"',
      value = {
        "Variant(String, Array(Int32)) ~ [1]",
        "Dynamic ~ 1.5",
        "Dynamic ~ {'b':1,'a':2}",
        "Point ~ [-0.0,1]",
        "Geometry ~ 'LINESTRING(0 0,1 1)'",
        "QBit(BFloat16, 2) ~ [1,2]",
        "Tuple(Time64(3), IntervalDay) ~ [5,6]"
      })
  void insertWhoseReplyWasLostIsFoundByItsValues(String type, String value) {
    db.appendTable("v " + type);
    UnaryOperator<SinkRun> row = sink -> sink.add(null, "{'v':" + value + "}");
    db.crash(Gateway.Kind.LOSE_REPLY, row);
    db.execute("INSERT INTO t VALUES (DEFAULT)", "OPTIMIZE TABLE t FINAL");

    row.apply(db.task()).flush();

    assertThat(db.rows("SELECT count() FROM t")).containsExactly("2");
  }

  @Test
  void unchangedLargeValuesKeepTheirTypes() {
    db.upsertTable(
        "id Int32, v Variant(String, Array(Int32)), d Dynamic, none Dynamic, g Geometry, p Polygon,"
            + " q QBit(Float32, 2)",
        "ORDER BY id");
    PostgresEvents events = new PostgresEvents();
    String unchanged =
        "{'v':%1$s,'d':%1$s,'none':null,'g':%1$s,'p':%1$s,'q':[%1$s]}".formatted(UNCHANGED);
    SinkRun sink = db.intolerantSink();
    events
        .create(
            "{'id':1}",
            "{'v':[1],'d':{'a':[1]},'none':null,'g':'POINT(1 2)','p':[[[1,2]]],'q':[1,2]}")
        .addTo(sink)
        .flush();

    events.update("{'id':1}", null, unchanged).addTo(sink).flush();
    events.changeKey("{'id':1}", "{'id':2}", unchanged).forEach(half -> half.addTo(sink).flush());

    assertThat(db.live()).containsExactly("2|[1]|{'a':[1]}|null|(1,2)|[[(1,2)]]|[1,2]");
  }

  private void tableOfSimilarTypes(String members) {
    db.execute(
        ("CREATE TABLE t (id Int32, v Variant(" + members + "), d Dynamic) ENGINE = MergeTree")
            + " ORDER BY id SETTINGS index_granularity = 8192 SETTINGS"
            + " allow_suspicious_variant_types = 1");
  }

  private List<String> stored() {
    return db.rows("SELECT variantType(v), v, dynamicType(d), d FROM t WHERE id < 99 ORDER BY id");
  }

  private void write(Schema union, Struct... values) {
    add(db.intolerantSink(), union, values).flush();
  }

  private static SinkRun add(SinkRun sink, Schema union, Struct... values) {
    Schema row =
        SchemaBuilder.struct()
            .field("id", Schema.INT32_SCHEMA)
            .field("v", union)
            .field("d", union)
            .build();
    for (int id = 0; id < values.length; id++) {
      sink.add(null, new Struct(row).put("id", id).put("v", values[id]).put("d", values[id]));
    }
    return sink;
  }

  private static Schema union(String name, Schema... branches) {
    SchemaBuilder union = SchemaBuilder.struct().name(name).optional();
    IntStream.range(0, branches.length).forEach(i -> union.field("b" + i, branches[i]));
    return union.build();
  }

  private static Struct branch(Schema union, int index, Object value) {
    return new Struct(union).put("b" + index, value);
  }
}
