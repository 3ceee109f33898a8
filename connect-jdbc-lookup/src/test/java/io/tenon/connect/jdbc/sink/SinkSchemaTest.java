package io.tenon.connect.jdbc.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.fixture.SourceRow;
import java.io.IOException;
import java.io.InputStream;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables that the sink creates and widens, and tables that change under it. */
class SinkSchemaTest {
  private static final String DEFINITION =
      """
      SELECT attname, format_type(atttypid, atttypmod), attnotnull, pg_get_expr(adbin, adrelid)
      FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
      WHERE attrelid = '%1$s'::regclass AND attnum > 0
      UNION ALL SELECT pg_get_constraintdef(oid), obj_description(conrelid), null, null
      FROM pg_constraint WHERE conrelid = '%1$s'::regclass AND contype = 'p'
      """;

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @Test
  void createdTableIsFormatThreeAndStoredOnesStillTakeRows() throws IOException {
    for (int format = 1; format <= 3; format++) {
      try (InputStream fixture =
          getClass().getResourceAsStream("created-table-format-" + format + ".sql")) {
        db.execute(new String(fixture.readAllBytes(), UTF_8));
      }
    }
    SchemaBuilder schema =
        SchemaBuilder.struct()
            .field("tiny", Schema.INT8_SCHEMA)
            .field("ID", Schema.INT32_SCHEMA)
            .field("count", Schema.OPTIONAL_INT32_SCHEMA)
            .field("ratio", Schema.OPTIONAL_FLOAT32_SCHEMA)
            .field("amount", Schema.OPTIONAL_FLOAT64_SCHEMA)
            .field("paid", Schema.OPTIONAL_BOOLEAN_SCHEMA)
            .field("Note", SchemaBuilder.string().defaultValue("it's \\ new").build())
            .field("photo", Schema.OPTIONAL_BYTES_SCHEMA)
            .field("price", SourceRow.numeric(10, 2).optional().build())
            .field(
                "day",
                org.apache.kafka.connect.data.Date.builder().defaultValue(new Date(0)).build())
            .field("opens", Time.builder().optional().build())
            .field("at", Timestamp.builder().optional().build())
            .field(
                "zoned",
                SchemaBuilder.string().name("io.debezium.time.ZonedTimestamp").optional().build())
            .field("token", SchemaBuilder.string().name("io.debezium.data.Uuid").optional().build())
            .field("tags", SchemaBuilder.array(Schema.STRING_SCHEMA).optional().build())
            .field(
                "extra",
                SchemaBuilder.map(Schema.STRING_SCHEMA, Schema.INT32_SCHEMA).optional().build());
    SchemaBuilder special = SchemaBuilder.struct();
    schema.fields().forEach(field -> special.field(field.name(), field.schema()));
    special
        .field("mask", SchemaBuilder.bytes().name("io.debezium.data.Bits").optional().build())
        .field("markup", SchemaBuilder.string().name("io.debezium.data.Xml").optional().build())
        .field(
            "shape",
            SchemaBuilder.struct().name("io.debezium.data.geometry.Geometry").optional().build());
    Struct key = Data.struct("id:int64", "{'id':1}");
    Struct row = new Struct(schema.build()).put("tiny", (byte) 7).put("ID", 1);
    Struct wider = new Struct(special.build()).put("tiny", (byte) 7).put("ID", 1);
    SinkRun sink =
        db.upsertSink("auto.create=true")
            .add(key, wider)
            .route("format_1", key, row)
            .route("format_2", key, row)
            .route("format_3", key, wider)
            .flush();

    assertThat(sink.deadLetters()).isEmpty();
    assertThat(db.rows(DEFINITION.formatted("t")))
        .containsExactlyInAnyOrderElementsOf(db.rows(DEFINITION.formatted("format_3")));
    assertThat(db.rows("TABLE t")).hasSize(1).isEqualTo(db.rows("TABLE format_3"));
    assertThat(db.rows("SELECT *, null, null, null FROM format_1"))
        .isEqualTo(db.rows("SELECT *, null, null, null FROM format_2"))
        .isEqualTo(db.rows("TABLE t"));
  }

  @Test
  void schemalessRecordsCreateAndWidenATable() {
    SinkRun sink = db.upsertSink("auto.create=true", "auto.evolve=true", "pk.fields=id");
    sink.add(9, null)
        .add(1, "{'price':10,'later':null}")
        .add(2, "{'price':10.5,'later':true,'doc':[1]}")
        .flush();
    assertThat(db.rows("SELECT id, pg_typeof(id), price, later, doc FROM t ORDER BY id"))
        .containsExactly("1|bigint|10|null|null", "2|bigint|10.5|t|[1]");
  }

  @Test
  void envelopeCreatesTheTableOfItsRow() {
    db.upsertSink("auto.create=true")
        .add(
            "{'id':1}",
            Data.envelope("r", null, Data.struct("id:int32 v:string", "{'id':1,'v':'a'}")))
        .flush();
    assertThat(db.rows("TABLE t")).containsExactly("1|a");
  }

  @Test
  void evolveAddsARequiredFieldAsNullableAndRefusesANameThatWouldBeCut() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
    Schema schema =
        SchemaBuilder.struct()
            .field("v", Schema.INT32_SCHEMA)
            .field("d", SchemaBuilder.int32().defaultValue(5).build())
            .build();
    SinkRun sink =
        db.upsertSink("auto.evolve=true")
            .add(2, new Struct(schema).put("v", 1).put("d", 6))
            .add(3, Map.of("x".repeat(64), 1))
            .flush();
    assertThat(db.rows("TABLE t ORDER BY id")).containsExactly("1|null|5", "2|1|6");
    assertThat(sink.deadLetters()).singleElement().asString().contains("t-0@1", "63 bytes");
  }

  @Test
  void tasksCreateAndWidenTheSameTableAtOnce() {
    List<SinkRun> sinks =
        Stream.generate(() -> db.upsertSink("auto.create=true", "auto.evolve=true"))
            .limit(4)
            .toList();
    for (int i = 0; i < sinks.size(); i++) {
      sinks.get(i).add("{'id':" + i + "}", "{'a':1}").add("{'id':" + i + "}", "{'b':2}").put();
    }
    sinks.forEach(sink -> assertThat(sink.flush().deadLetters()).isEmpty());
    assertThat(db.rows("SELECT a, b FROM t")).hasSize(4).containsOnly("1|2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          int          | ALTER TABLE t ALTER v TYPE real                         | {'v':1000}         | 1000
          numeric(5,1) | ALTER TABLE t ALTER v TYPE numeric(7,3)                 | {'v':1.234}        | 1.234
          varchar(2)   | ALTER TABLE t ALTER v TYPE text                         | {'v':'longer'}     | longer
          int          | ALTER TABLE t RENAME v TO old; ALTER TABLE t ADD v text | {'v':'007'}        | 007
          int          | ALTER TABLE t ADD w int                                 | {'v':2,'w':1}      | 2
          int          | DROP TABLE t; CREATE TABLE t (v text, id int)           | {'v':3}            | 3
          """)
  void tableAlteredUnderARunningTaskIsDescribedAgain(
      String type, String alter, String value, String stored) {
    db.execute("CREATE TABLE t (id int, v " + type + ")");
    SinkRun sink = db.sink().add(null, "{'v':1}").flush();
    db.execute(alter + "; TRUNCATE t");
    IntStream.range(0, 100).forEach(id -> sink.add(null, value));
    assertThat(sink.flush().deadLetters()).isEmpty();
    assertThat(db.rows("SELECT v::text FROM t")).hasSize(100).containsOnly(stored);
  }

  @Test
  void ignoredFieldIsWrittenOnceItHasAColumn() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY)");
    SinkRun sink = db.upsertSink("unknown.fields=ignore").add(1, "{'v':'a'}").flush();
    db.execute("ALTER TABLE t ADD v text");
    sink.add(2, "{'v':'b'}").flush();
    assertThat(db.rows("TABLE t ORDER BY id")).containsExactly("1|null", "2|b");
  }
}
