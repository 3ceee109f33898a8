package io.tenon.connect.jdbc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Debezium's logical types land whole in MySQL and MariaDB, or are bad records. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#mySqls")
class MySqlLogicalTypesTest {
  private static final String POINT_3_4 = "AQEAAAAAAAAAAAAIQAAAAAAAABBA";
  private static final String AS_TEXT = "CAST(%s AS CHAR)";
  private static final String AS_NUMBER = "%s + 0";
  private static final Schema TIME = named(SchemaBuilder.int64(), "time.MicroTime");
  private static final Schema TIMESTAMP = named(SchemaBuilder.int64(), "time.MicroTimestamp");
  private static final Schema DATE = named(SchemaBuilder.int32(), "time.Date");
  private static final Schema YEAR = named(SchemaBuilder.int32(), "time.Year");
  private static final Schema VECTOR =
      named(SchemaBuilder.array(Schema.FLOAT32_SCHEMA), "data.FloatVector");
  private static final Schema UNSIGNED =
      SchemaBuilder.int64()
          .parameter("__debezium.source.column.type", "BIGINT UNSIGNED")
          .optional()
          .build();
  private static final Schema GEOMETRY =
      named(
          SchemaBuilder.struct()
              .field("wkb", Schema.BYTES_SCHEMA)
              .field("srid", Schema.OPTIONAL_INT32_SCHEMA),
          "data.geometry.Geometry");

  @RegisterExtension final TestDatabase db;
  private final Engine engine;

  MySqlLogicalTypesTest(Engine engine) {
    this.engine = engine;
    db = new TestDatabase(engine);
  }

  /** A field, the column that is made for it, and what an expression of that column shows. */
  private record Landing(
      Schema schema, Object value, String column, String shownBy, String shown) {}

  private record Refusal(Schema schema, Object value, String column, String reason) {}

  private List<Landing> landings() {
    byte[] ones = {-2, -1, -1, -1, -1, -1, -1, -1};
    boolean mySql = engine == Engine.MYSQL;
    return List.of(
        new Landing(bits(8), new byte[] {-91}, "bit(8)", AS_NUMBER, "165"),
        new Landing(bits(10), new byte[] {1, 2}, "bit(10)", AS_NUMBER, "513"),
        new Landing(bits(10), new byte[0], "bit(10)", AS_NUMBER, "0"),
        new Landing(bits(64), ones, "bit(64)", "hex(%s)", "FFFFFFFFFFFFFFFE"),
        new Landing(TIME, 129_600_000_000L, "time(6)", AS_TEXT, "36:00:00.000000"),
        new Landing(TIME, -3_600_000_000L, "time(6)", AS_TEXT, "-01:00:00.000000"),
        new Landing(TIME, -500_000L, "time(6)", AS_TEXT, "-00:00:00.500000"),
        new Landing(TIME, -3_020_399_000_000L, "time(6)", AS_TEXT, "-838:59:59.000000"),
        new Landing(DATE, -719_528, "date", AS_TEXT, "0000-01-01"),
        new Landing(YEAR, 0, "year", AS_NUMBER, "0"),
        new Landing(YEAR, 1900, "year", AS_NUMBER, "0"),
        new Landing(YEAR, 2155, "year", AS_NUMBER, "2155"),
        new Landing(UNSIGNED, -1L, "bigint unsigned", AS_TEXT, "18446744073709551615"),
        new Landing(Schema.FLOAT32_SCHEMA, Float.MAX_VALUE, "float", "%s > 3.4028234e38", "1"),
        new Landing(Schema.FLOAT32_SCHEMA, 16_777_215f, "float", "%s + 0e0", "16777215"),
        new Landing(
            GEOMETRY,
            geometry(POINT_3_4),
            "geometry",
            mySql
                ? "concat(ST_SRID(%1$s), ' ', ST_Longitude(%1$s))"
                : "concat(ST_SRID(%1$s), ' ', ST_X(%1$s))",
            "4326 3"),
        new Landing(
            VECTOR,
            List.of(1.5f, -2f),
            mySql ? "vector(16383)" : "longtext",
            mySql ? "VECTOR_TO_STRING(%s)" : "%s",
            mySql ? "[1.50000e+00,-2.00000e+00]" : "[1.5,-2.0]"));
  }

  private static List<Refusal> refusals() {
    Schema text = Schema.STRING_SCHEMA;
    return List.of(
        new Refusal(bits(10), new byte[] {1, 2}, "bit(8)", "outside 0 to 255"),
        new Refusal(TIME, 3_020_400_000_000L, "time", "838:59:59"),
        new Refusal(TIME, 1_500_000L, "time", "decimal.rounding"),
        new Refusal(TIMESTAMP, 1_709_287_200_123_456L, "datetime(3)", "decimal.rounding"),
        new Refusal(TIMESTAMP, 0L, "timestamp NULL", "use a DATETIME"),
        new Refusal(DATE, -735_160, "date", "years 0 to 9999"),
        new Refusal(DATE, -2_147_472_692, "date", "infinity"),
        new Refusal(Schema.INT32_SCHEMA, 1900, "year", "1901 to 2155"),
        new Refusal(Schema.INT64_SCHEMA, -1L, "bigint unsigned", "bigint.unsigned.handling.mode"),
        new Refusal(UNSIGNED, -1L, "bigint", "64 bits"),
        new Refusal(Schema.FLOAT64_SCHEMA, 1.234, "double(7,2)", "decimal.rounding"),
        new Refusal(text, "3", "set('a','b')", "labels"),
        new Refusal(text, "POINT Z (1 2 3)", "point", "Z or an M"),
        new Refusal(text, "POINT EMPTY", "geometry", "empty POINT"),
        new Refusal(text, "CIRCULARSTRING(0 0,1 1,2 0)", "geometry", "no CIRCULARSTRING"),
        new Refusal(GEOMETRY, geometry(POINT_3_4), "polygon", "found a point"));
  }

  /** The second row has come back through the source, and the third through the lookup. */
  @Test
  void createdColumnsHoldTheValuesAndGiveThemBack() {
    List<Landing> all = landings();
    SchemaBuilder schema = SchemaBuilder.struct().field("id", Schema.INT32_SCHEMA);
    IntStream.range(0, all.size()).forEach(i -> schema.field("c" + i, all.get(i).schema));
    Struct row = new Struct(schema.build()).put("id", 0);
    IntStream.range(0, all.size()).forEach(i -> row.put("c" + i, all.get(i).value));
    SinkRun sink = db.upsertSink("auto.create=true", "pk.mode=record_value", "pk.fields=id");
    assertThat(sink.add(null, row).flush().deadLetters()).isEmpty();

    Struct read = (Struct) db.source("mode=bulk;table.whitelist=t").take(1).get(0).value();
    SinkRecord joined = db.lookup("table=t", "on=key=id").apply(Lookups.records("{}").get(0));
    Map<Object, Object> third = new HashMap<>((Map<?, ?>) joined.value());
    third.put("id", 2);
    sink.add(null, read.put("id", 1)).add(null, third).flush();

    assertThat(sink.deadLetters()).isEmpty();
    for (int i = 0; i < all.size(); i++) {
      Landing each = all.get(i);
      assertThat(db.rows("SELECT " + each.shownBy.formatted("c" + i) + " FROM t"))
          .as(each.toString())
          .containsExactly(each.shown, each.shown, each.shown);
      assertThat(
              db.rows("SHOW COLUMNS FROM t LIKE 'c" + i + "'")
                  .get(0)
                  .replaceFirst("\\((4|20)\\)", ""))
          .contains("|" + each.column + "|");
    }
  }

  @Test
  void valueThatItsColumnCannotHoldIsABadRecordThatSaysWhy() {
    List<Refusal> all = refusals();
    db.execute(
        IntStream.range(0, all.size())
            .mapToObj(i -> "c" + i + " " + all.get(i).column)
            .collect(joining(", ", "CREATE TABLE t (id int PRIMARY KEY, ", ")")));
    SinkRun sink = db.upsertSink();
    for (int i = 0; i < all.size(); i++) {
      sink.add(i, field("c" + i, all.get(i).schema, all.get(i).value));
    }

    assertThat(sink.flush().deadLetters())
        .zipSatisfy(all, (letter, refusal) -> assertThat(letter).contains(refusal.reason));
    assertThat(db.rows("SELECT id FROM t")).isEmpty();
  }

  @Test
  void onlyMySqlChecksAnSridTheLengthOfAVectorAndTheDigitsOfJson() {
    boolean mySql = engine == Engine.MYSQL;
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, j json, "
            + (mySql ? "p point SRID 3857, v vector(1))" : "p point, v json)"));

    SinkRun sink =
        db.upsertSink()
            .add(1, field("p", GEOMETRY, geometry(POINT_3_4)))
            .add(2, field("v", VECTOR, List.of(1f, 2f)))
            .add(3, "{'j':'[0.12345678901234567890123]'}")
            .add(4, "{'j':'[0.30000000000000004, 18446744073709551615, 1e-300]'}")
            .flush();

    assertThat(sink.deadLetters()).hasSize(mySql ? 3 : 0);
    assertThat(db.rows("SELECT count(*), max(id) FROM t")).containsExactly(mySql ? "1|4" : "4|4");
  }

  @Test
  void vectorIsReadThroughAViewAndAQueryIsToldToCastIt() {
    boolean mySql = engine == Engine.MYSQL;
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v %s); CREATE VIEW w AS SELECT * FROM t"
            .formatted(mySql ? "vector(2)" : "json"));
    db.upsertSink().add(1, "{'v':[1.5,2]}").flush();

    assertThat(db.source("mode=bulk;table.types=VIEW").values(1))
        .containsExactly(mySql ? "{'id':1,'v':[1.5,2.0]}" : "{'id':1,'v':'[1.5,2]'}");
    assertThat(db.sourceProblems("mode=bulk;topic.prefix=q;query=SELECT * FROM t").toString())
        .matches(mySql ? ".*query=.*VECTOR_TO_STRING.*" : "\\{}");
  }

  @Test
  void addedColumnGivesOldRowsItsDefaultAndAWrappedNumberWidensNothing() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, u bigint unsigned); INSERT INTO t VALUES (0, 0)");
    Schema flags =
        SchemaBuilder.bytes()
            .name("io.debezium.data.Bits")
            .parameter("length", "10")
            .defaultValue(new byte[] {1, 2})
            .build();
    Schema wait = SchemaBuilder.int64().name(TIME.name()).defaultValue(-129_600_000_000L).build();

    SinkRun sink =
        db.upsertSink("auto.evolve=true")
            .add(1, field("b", flags, new byte[] {3}))
            .add(1, field("w", wait, 0L))
            .add(2, field("u", Schema.INT64_SCHEMA, -1L))
            .flush();

    assertThat(db.rows("SELECT b + 0, CAST(w AS CHAR) FROM t ORDER BY id"))
        .containsExactly("513|-36:00:00.000000", "3|00:00:00.000000");
    assertThat(sink.deadLetters()).singleElement().asString().contains("unsigned.handling.mode");
  }

  @Test
  void timesOutsideOneDayAreKeysAndCompareInOrder() {
    db.execute("CREATE TABLE t (k time PRIMARY KEY, longest time)");

    db.upsertSink("merge.functions=longest:max")
        .add("'-01:00:00'", "{'longest':'99:00:00'}")
        .add("'-01:00:00'", "{'longest':'100:00:00'}")
        .flush()
        .add("'-01:00:00'", "{'longest':'-200:00:00'}")
        .flush();

    assertThat(
            Lookups.open(db, true, "table=t;on=k=k")
                .apply(Lookups.records("{'k':'-01:00:00'}", "{'k':'01:00:00'}")))
        .containsExactly(
            "{'k':'-01:00:00','longest':'100:00:00.000000000'}", "{'k':'01:00:00','longest':null}");
  }

  @Test
  void zeroDateLandsWhereTheSqlModeAllowsIt() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v datetime)");
    String zero = "{'v':'0000-00-00 00:00:00'}";
    String mode = "connection.sessionVariables=sql_mode=";

    SinkRun strict = db.upsertSink("name=strict", mode + "'NO_ZERO_DATE'").add(1, zero).flush();
    db.upsertSink(mode + "''").add(2, zero).add(3, "{'v':'2024-00-00 10:00:00'}").flush();

    assertThat(strict.deadLetters()).hasSize(1);
    assertThat(db.rows("SELECT CAST(v AS CHAR) FROM t ORDER BY id"))
        .containsExactly("0000-00-00 00:00:00", "2024-00-00 10:00:00");
  }

  private static Struct field(String name, Schema schema, Object value) {
    return new Struct(SchemaBuilder.struct().field(name, schema).build()).put(name, value);
  }

  private static Struct geometry(String wkb) {
    return new Struct(GEOMETRY).put("wkb", Base64.getDecoder().decode(wkb)).put("srid", 4326);
  }

  private static Schema bits(int length) {
    return named(SchemaBuilder.bytes().parameter("length", Integer.toString(length)), "data.Bits");
  }

  private static Schema named(SchemaBuilder schema, String name) {
    return schema.name("io.debezium." + name).optional().build();
  }
}
