package io.tenon.connect.jdbc.sink;

import static io.tenon.connect.localstack.fixture.SourceRow.numeric;
import static io.tenon.connect.localstack.fixture.SourceRow.time;
import static org.apache.kafka.connect.data.Schema.INT32_SCHEMA;
import static org.apache.kafka.connect.data.Schema.INT64_SCHEMA;
import static org.apache.kafka.connect.data.Schema.OPTIONAL_INT32_SCHEMA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.table.Capacity;
import io.tenon.connect.core.table.ColumnChange;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.jdbc.Engine;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.fixture.SourceRow;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** A copy that follows its source's migrations. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#servers")
class SinkEvolutionTest {
  @RegisterExtension final TestDatabase db;

  private final Engine engine;

  SinkEvolutionTest(Engine engine) {
    this.engine = engine;
    db = new TestDatabase(engine);
  }

  @Test
  void createdTableHasTheSourcesPrecisionAndOnlyItsDefaults() {
    new SourceRow(1)
        .with("price", numeric(10, 2), new BigDecimal("1.50"))
        .with("seen", time("MicroTimestamp").defaultValue(0L), 5L)
        .into(replica())
        .flush();

    assertThat(columns("numeric_precision, numeric_scale", "price")).containsExactly("10|2");
    assertThat(columns("is_nullable, column_default", "seen")).containsExactly("NO|null");
  }

  @Test
  void addedColumnsGiveOldRowsTheirDefaults() {
    SinkRun sink = new SourceRow(1).into(replica()).flush();
    BigDecimal fee = new BigDecimal("2.50");
    long due = 1_709_287_200_123_456L;
    byte[] raw = {0, -1};

    new SourceRow(2)
        .with("channel", SchemaBuilder.string().defaultValue("it's"), "it's")
        .with("fee", numeric(5, 2).defaultValue(fee), fee)
        .with("due", time("MicroTimestamp").defaultValue(due), due)
        .with("opens", time("MicroTime").defaultValue(60_000_000L), 60_000_000L)
        .with("raw", SchemaBuilder.bytes().defaultValue(raw), raw)
        .into(sink)
        .flush();

    assertThat(db.rows("SELECT count(*) FROM t GROUP BY channel, fee, due, opens, raw"))
        .containsExactly("2");
  }

  @Test
  void addedColumnWhoseOldValuesAreUnknownStopsUnlessThereAreNoRows() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY)");
    Schema required = INT64_SCHEMA;
    SinkRun sink = new SourceRow(1).with("a", required, 5L).into(replica()).flush();

    assertThatThrownBy(
            new SourceRow(2).with("a", required, 5L).with("b", required, 5L).into(sink)::flush)
        .hasMessageContaining("the source has added \"b\"");
    assertThat(sink.deadLetters()).isEmpty();
  }

  @Test
  void typesAreWidenedAndOldSchemasNeverNarrowThem() {
    SinkRun sink = narrow(1).into(replica()).flush();

    new SourceRow("id", INT64_SCHEMA, 5_000_000_000L)
        .with("price", numeric(9, 4), new BigDecimal("12.3456"))
        .with("ratio", Schema.FLOAT64_SCHEMA, 0.123456789012)
        .with("code", Schema.STRING_SCHEMA, "007")
        .into(sink);
    narrow(2).into(sink.partition(1)).flush();
    SinkRun restarted = narrow(3).into(replica()).flush();

    assertThat(sink.deadLetters()).isEmpty();
    assertThat(restarted.deadLetters()).isEmpty();
    assertThat(db.rows("SELECT * FROM t ORDER BY id"))
        .containsExactly(
            "1|1234567890.1200|0.5|7",
            "2|1234567890.1200|0.5|7",
            "3|1234567890.1200|0.5|7",
            "5000000000|12.3456|0.123456789012|007");
  }

  @Test
  void columnsOfTheUsersTableKeepTheirOtherAttributes() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL DEFAULT 7, v varchar(2) DEFAULT 'a',"
            + (" seen " + engine.localTime().replace('6', '3') + ")"));

    new SourceRow(1)
        .with("n", INT64_SCHEMA, 1L << 40)
        .with("v", "long")
        .with("seen", time("MicroTimestamp"), 1_709_287_200_123_456L)
        .into(replica())
        .flush();
    db.execute("INSERT INTO t (id) VALUES (2)");

    assertThat(db.rows("SELECT n, v FROM t ORDER BY id"))
        .containsExactly("1099511627776|long", "7|a");
    assertThat(db.rows("SELECT id FROM t WHERE seen = '2024-03-01 10:00:00.123456'")).hasSize(1);
    assertThat(columns("is_nullable", "n")).containsExactly("NO");
  }

  @Test
  void changePlannedForAStaleDescriptionIsNotMade() {
    db.execute("CREATE TABLE t (price decimal(5, 2))");
    JdbcTableStore first = db.store();
    JdbcTableStore second = db.store();
    TableName name = new TableName(List.of("t"));
    Table stale = second.describe(name);

    first.alter(first.describe(name), new ColumnChange.Widen(0, Capacity.decimal(9, 6)));
    second.alter(stale, new ColumnChange.Widen(0, Capacity.decimal(6, 3)));

    assertThat(columns("numeric_scale", "price")).containsExactly("6");
  }

  @Test
  void notNullIsRelaxedForANullAndForADroppedColumn() {
    SinkRun sink = required(1).into(replica()).flush();

    new SourceRow(2).with("a", OPTIONAL_INT32_SCHEMA, null).into(sink).flush();

    assertThat(sink.deadLetters()).isEmpty();
    assertThat(db.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|1|2", "2|null|null");
  }

  @Test
  void withoutEvolveEachErrorGivesAStatementThatCuresIt() {
    required(1).into(replica()).flush();
    List<SourceRow> rows =
        List.of(
            new SourceRow(2).with("a", INT64_SCHEMA, 1L << 40).with("b", INT32_SCHEMA, 2),
            new SourceRow(3).with("a", OPTIONAL_INT32_SCHEMA, null).with("b", INT32_SCHEMA, 2),
            new SourceRow(4).with("a", INT32_SCHEMA, 1));

    for (SourceRow row : rows) {
      String error = row.into(db.sink()).flush().deadLetters().get(0);
      db.execute(error.substring(error.indexOf("ALTER TABLE")));

      assertThat(row.into(db.sink()).flush().deadLetters()).isEmpty();
    }
    assertThat(db.rows("SELECT id FROM t")).hasSize(4);
  }

  @Test
  void renameStopsUntilItIsStatedAndThenTakesBothSchemas() {
    SinkRun sink = customer(1, "tier").into(replica()).flush();
    assertThatThrownBy(customer(2, "segment").into(sink)::flush)
        .hasMessageContaining("column.renames=t.tier=segment");
    assertThatThrownBy(customer(2, "segment").into(db.sink("column.renames=t.tier=segment"))::flush)
        .hasMessageContaining("RENAME COLUMN");

    SinkRun told = customer(2, "segment").into(replica("column.renames=t.tier=segment"));
    customer(3, "tier").into(told.partition(1)).flush();

    assertThat(sink.deadLetters()).isEmpty();
    assertThat(db.rows("SELECT segment FROM t")).containsExactly("gold", "gold", "gold");
    assertThat(columns("column_name", "tier")).isEmpty();
  }

  @Test
  void columnThatIsStatedToBeAnotherIsAdded() {
    customer(1, "tier").into(replica()).flush();

    customer(2, "segment").into(replica("column.renames=t.tier=")).flush();

    assertThat(db.rows("SELECT tier, segment FROM t ORDER BY id"))
        .containsExactly("gold|basic", "basic|gold");
  }

  @Test
  void columnThatIsDroppedElsewhereRaisesNoDoubt() {
    SinkRun sink = customer(1, "tier").into(replica()).flush();

    new SourceRow(2).with("name", "b").with("city", "Oslo").into(sink).flush();

    assertThat(db.rows("SELECT city FROM t ORDER BY id")).containsExactly("null", "Oslo");
  }

  @Test
  void renamedKeyIsNoticedInADelete() {
    SinkRun sink = new SourceRow(1).into(replica()).flush();
    SourceRow renamed = new SourceRow("no", INT32_SCHEMA, 1);
    assertThatThrownBy(renamed.outOf(sink)::flush).hasMessageContaining("t.id=no");

    renamed.outOf(replica("column.renames=t.id=no")).flush();

    assertThat(db.rows("SELECT t.no FROM t")).isEmpty();
  }

  private SinkRun replica(String... settings) {
    return db.sink(
        Stream.concat(Stream.of("auto.create=true", "auto.evolve=true"), Stream.of(settings))
            .toArray(String[]::new));
  }

  private List<String> columns(String facts, String name) {
    return db.rows(
        "SELECT %s FROM information_schema.columns WHERE table_name = 't' AND column_name = '%s'"
            .formatted(facts, name));
  }

  private static SourceRow narrow(int id) {
    return new SourceRow(id)
        .with("price", numeric(12, 2), new BigDecimal("1234567890.12"))
        .with("ratio", Schema.FLOAT32_SCHEMA, 0.5f)
        .with("code", SchemaBuilder.int32().defaultValue(1), 7);
  }

  private static SourceRow required(int id) {
    return new SourceRow(id).with("a", INT32_SCHEMA, 1).with("b", INT32_SCHEMA, 2);
  }

  private static SourceRow customer(int id, String column) {
    return new SourceRow(id)
        .with(column, SchemaBuilder.string().defaultValue("basic"), "gold")
        .with("name", "a");
  }
}
