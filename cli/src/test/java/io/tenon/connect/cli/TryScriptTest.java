package io.tenon.connect.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.cli.CommandRunner.Run;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code tenon try} on a script with one source. */
class TryScriptTest {
  static final String SALES =
      "CREATE STREAM sales (shop STRING, amount DECIMAL(12,2)) WITH (VALUE_FORMAT='JSON');\n";
  static final String TOTALS =
      SALES
          + "CREATE TABLE totals AS SELECT shop, SUM(amount) AS total FROM sales GROUP BY shop;\n";
  private static final String ORDERS =
      "CREATE TABLE orders (id BIGINT PRIMARY KEY, total DECIMAL(12,2)) WITH"
          + " (VALUE_FORMAT='JSON');\n";

  private final CommandRunner tenon;

  TryScriptTest(@TempDir Path folder) {
    tenon = new CommandRunner(folder);
    tenon.json(
        "sales.jsonl",
        "{'shop':'south','amount':1}",
        "{'shop':'north','amount':10.5}",
        "{'shop':'south','amount':2}");
  }

  @Test
  void tableShowsItsFinalRowsAndAStreamItsRecords() {
    tenon.file("s.sql", TOTALS + "CREATE STREAM small AS SELECT * FROM sales WHERE amount < 5");
    assertThat(tenon.run("try s.sql --input sales=sales.jsonl").rows())
        .containsExactly(
            "totals",
            "shop  | total",
            "------+------",
            "north | 10.50",
            "south |  3.00",
            "(2 rows)",
            "",
            "small",
            "shop  | amount",
            "------+-------",
            "south |   1.00",
            "south |   2.00",
            "(2 records)");
    assertThat(tenon.run("try s.sql -i sales.jsonl --format JSON").rows())
        .containsExactly(
            "{'totals':{'shop':'north','total':10.50}}", "{'totals':{'shop':'south','total':3.00}}",
            "{'small':{'shop':'south','amount':1.00}}", "{'small':{'shop':'south','amount':2.00}}");
    assertThat(tenon.run("try s.sql -i sales.jsonl -f json --show TOTALS").rows())
        .containsExactly("{'shop':'north','total':10.50}", "{'shop':'south','total':3.00}");
    assertThat(tenon.run("try s.sql -i sales.jsonl --show total").error(2))
        .contains("the results are totals, small");
  }

  @Test
  void everyTypeIsPrintedWholeAndCannotBreakTheTable() {
    tenon.json(
        "t.jsonl",
        "{'d':123456789012345678901234567890.000000010,'x':1e300,'t':1767225600123,'b':'AQI=','s':'山\\n"
            + "\\u001b','m':{'k':[0.10]}}",
        "{'d':0.000000001}");
    String script =
        "CREATE STREAM t (d DECIMAL(39,9), x DOUBLE, t TIMESTAMP, b BYTES, s STRING, m MAP<STRING,"
            + " ARRAY<DECIMAL(3,2)>>) WITH (FORMAT='JSON');";
    assertThat(tenon.attempt(script + "SELECT d, x, t, b, m FROM t", "-i t.jsonl").rows())
        .containsExactly(
            "{'d':123456789012345678901234567890.000000010,'x':1.0E300,'t':'2026-01-01T00:00:00.123Z','b':'AQI=','m':{'k':[0.10]}}",
            "{'d':0.000000001,'x':null,'t':null,'b':null,'m':null}");
    assertThat(tenon.run("try -i t.jsonl", script + "SELECT s, b FROM t").rows())
        .containsExactly(
            "s          | b",
            "-----------+-----",
            "山\\n\\u001b | AQI=",
            "NULL       | NULL",
            "(2 records)");
  }

  @Test
  void tableTakesRowsRecordsTombstonesAndChangeEvents() {
    tenon.json(
        "orders.jsonl",
        "{'ID':10,'total':1}",
        "{'key':2,'value':{'total':2}}",
        "{'key':{'id':3},'value':{'op':'c','after':{'id':3,'total':'3.10'},'source':{}}}",
        "{'op':'r','before':null,'after':{'id':4,'total':4},'source':{'table':'orders'}}",
        "{'schema':null,'payload':{'op':'c','after':{'id':5,'total':5},'source':{}}}",
        "{'op':'u','before':null,'after':{'id':5,'total':5.5},'source':{}}",
        "{'op':'d','before':{'id':4},'after':null,'source':{}}",
        "{'key':2,'value':null}");
    assertThat(
            tenon
                .attempt(ORDERS + "CREATE TABLE copy AS SELECT * FROM orders", "-i orders.jsonl")
                .rows())
        .containsExactly(
            "{'id':3,'total':3.10}", "{'id':5,'total':5.50}", "{'id':10,'total':1.00}");
  }

  @Test
  void recordGivesItsKeyTimePartitionAndHeaders() {
    tenon.json(
        "s.jsonl",
        "{'key':{'a':1,'b':'x'},'value':{'n':1},'timestamp':'2026-01-01T00:00:00Z','partition':2,'headers':{'h':'hi'}}",
        "{'a':2,'b':'y','n':2}",
        "{'n':3,'ROWTIME':7}");
    assertThat(
            tenon
                .attempt(
                    """
                    CREATE STREAM s (a INT KEY, b STRING KEY, n INT, h BYTES HEADER('h')) WITH (FORMAT='JSON');
                    SELECT a, b, n, ROWTIME AS t, ROWPARTITION AS p, ROWOFFSET AS o, FROM_BYTES(h, 'utf8') AS h FROM s
                    """,
                    "-i s.jsonl")
                .rows())
        .containsExactly(
            "{'a':1,'b':'x','n':1,'t':1767225600000,'p':2,'o':0,'h':'hi'}",
            "{'a':2,'b':'y','n':2,'t':1767225600000,'p':0,'o':0,'h':null}",
            "{'a':null,'b':null,'n':3,'t':7,'p':0,'o':1,'h':null}");
  }

  @Test
  void avroAndKafkaFormatsAreTriedFromJsonWithNoRegistry() {
    tenon
        .json("a.jsonl", "{'id':1,'total':2.5}")
        .json("lines.jsonl", "'a b'", "{'k':7,'line':'c'}", "{'key':8,'value':'x'}");
    assertThat(
            tenon
                .attempt(
                    ORDERS.replace("VALUE_FORMAT='JSON'", "FORMAT='AVRO'")
                        + """
                        CREATE STREAM lines (k INT KEY, line STRING) WITH (FORMAT='KAFKA');
                        CREATE TABLE doubled AS SELECT id, total * 2 AS total FROM orders;
                        CREATE STREAM loud AS SELECT k, NULLIF(UCASE(line), 'X') AS line FROM lines;
                        """,
                    "-i orders=a.jsonl -i lines.jsonl")
                .rows())
        .containsExactly(
            "{'doubled':{'id':1,'total':5.00}}",
            "{'loud':{'k':null,'line':'A B'}}",
            "{'loud':{'k':7,'line':'C'}}",
            "{'loud':{'k':8,'line':null}}");
  }

  @Test
  void propertiesOfOtherFormatsDoNotHinderATrial() {
    tenon.json("s.jsonl", "{'n':1}");
    String result =
        "CREATE STREAM r WITH (VALUE_FORMAT='PROTOBUF', VALUE_SCHEMA_FULL_NAME='shop.R') AS SELECT"
            + " n FROM s";

    assertThat(
            tenon
                .attempt(
                    "CREATE STREAM s (n INT) WITH (VALUE_FORMAT='DELIMITED',"
                        + " VALUE_DELIMITER='TAB');"
                        + result,
                    "-i s.jsonl")
                .rows())
        .containsExactly("{'n':1}");
    assertThat(
            tenon
                .attempt("CREATE STREAM s WITH (VALUE_FORMAT='PROTOBUF');" + result, "-i s.jsonl")
                .error(1))
        .contains("it lists no value columns; add --schema-registry-url");
  }

  @Test
  void whatTheRealFormatsCannotHoldIsStillAMistake() {
    assertThat(
            tenon
                .attempt(
                    SALES
                        + "CREATE TABLE t AS SELECT shop, amount, COUNT(*) FROM sales GROUP BY"
                        + " shop, amount",
                    "-i sales.jsonl")
                .error(1))
        .contains("s.sql:2:14: error: the KAFKA format holds one column");
    assertThat(
            tenon
                .attempt(
                    SALES
                        + "CREATE STREAM t WITH (VALUE_FORMAT='AVRO') AS SELECT shop AS `a b` FROM"
                        + " sales",
                    "-i sales.jsonl")
                .error(1))
        .contains("s.sql:2:15: error: ", "a b");
  }

  @Test
  void valuesNeedNoInputAndComeBeforeTheSamples() {
    String values = "INSERT INTO sales VALUES ('north', 1), ('west', 2);";
    assertThat(tenon.attempt(TOTALS + values, "").rows())
        .containsExactly("{'shop':'north','total':1.00}", "{'shop':'west','total':2.00}");
    assertThat(tenon.attempt(SALES + values, "").rows())
        .containsExactly("{'shop':'north','amount':1.00}", "{'shop':'west','amount':2.00}");
    assertThat(
            tenon
                .attempt(
                    SALES + values + "SELECT COLLECT_LIST(amount) AS a FROM sales",
                    "-i sales.jsonl")
                .rows())
        .containsExactly("{'a':[1.00,2.00,1.00,10.50,2.00]}");
  }

  @Test
  void eachResultHasWhatWasWrittenToItThoughTopicsAreShared() {
    assertThat(
            tenon
                .attempt(
                    SALES
                        + """
                        CREATE STREAM a WITH (KAFKA_TOPIC='t') AS SELECT shop FROM sales WHERE amount > 5;
                        CREATE STREAM b WITH (KAFKA_TOPIC='t') AS SELECT amount AS shop FROM sales WHERE amount = 1;
                        INSERT INTO a SELECT 'more' AS shop FROM sales WHERE amount = 2;
                        """,
                    "-i sales.jsonl")
                .rows())
        .containsExactly("{'a':{'shop':'north'}}", "{'a':{'shop':'more'}}", "{'b':{'shop':1.00}}");
  }

  @Test
  void bareSelectIsShownAloneAndNeedNotSelectItsKey() {
    assertThat(
            tenon
                .attempt(
                    TOTALS + "SELECT total FROM totals WHERE shop = 'south';", "-i sales.jsonl")
                .rows())
        .containsExactly("{'total':3.00}");
    assertThat(
            tenon
                .attempt(
                    SALES
                        + "SELECT shop FROM sales GROUP BY shop; SELECT COUNT(*) AS n FROM sales"
                        + " GROUP BY shop, amount",
                    "-i sales.jsonl")
                .rows())
        .containsExactly(
            "{'SELECT':{'shop':'north'}}",
            "{'SELECT':{'shop':'south'}}",
            "{'SELECT_2':{'n':1}}",
            "{'SELECT_2':{'n':1}}",
            "{'SELECT_2':{'n':1}}");
    assertThat(
            tenon
                .attempt(TOTALS + "SELECT * FROM (SELECT total FROM totals)", "-i sales.jsonl")
                .error(1))
        .contains("s.sql:3:16: error: the key shop is not selected");
  }

  @Test
  void optionsComeFromTheCommandLineAndFromFiles() {
    tenon.file(
        "c.properties",
        "\uFEFFidentifier.case = upper\r\nkafka.sasl.login.class=only.on.Workers\r\n");
    tenon.json(
        "c.json",
        "{'name':'n','config':{'identifier.case':'upper','tasks.max':2,'bootstrap.servers':'unused:1'}}");
    for (String options :
        List.of("--set identifier.case=upper", "--config c.properties", "-c c.json")) {
      assertThat(tenon.attempt(TOTALS, "-i sales.jsonl " + options).rows())
          .contains("{'SHOP':'north','TOTAL':10.50}");
    }
    assertThat(tenon.attempt(TOTALS, "-i sales.jsonl -c c.json -s identifier.case=keep").rows())
        .contains("{'shop':'north','total':10.50}");
    assertThat(tenon.attempt(TOTALS, "-i sales.jsonl -s identifer.case=upper").error(2))
        .contains("did you mean identifier.case?");
  }

  @Test
  void badRecordIsReportedWithItsLineAndFailsAsItWouldFailTheConnector() {
    tenon.json(
        "bad.jsonl",
        "{'shop':'a','amount':4}",
        "",
        "{'shop':'a','amount':'x'}",
        "{'shop':'a','amount':0}");
    String script = SALES + "SELECT CAST(8 / amount AS INT) AS n FROM sales";
    Run run = tenon.attempt(script, "-i bad.jsonl");
    assertThat(run.exitCode()).isOne();
    assertThat(run.lines()).containsExactly("{'n':2}");
    assertThat(run.err())
        .isEqualTo(
            """
            bad.jsonl:3: bad record: Reading a value of sales: $.amount: expected a number, found other text
            bad.jsonl:4: bad record: division by zero
             2 | SELECT CAST(8 / amount AS INT) AS n FROM sales
               |             ^^^^^^^^^^
            error: a bad record would fail the connector; to allow those above, add --set errors.tolerance=all
            """);
    assertThat(tenon.attempt(script, "-i bad.jsonl -s errors.tolerance=all").exitCode()).isZero();
  }

  @Test
  void manyBadRecordsAreCountedAndNotAllListed() {
    tenon.file("bad.jsonl", "{\"amount\":true}\n".repeat(25));
    assertThat(tenon.attempt(TOTALS, "-i bad.jsonl").err())
        .contains("bad.jsonl:20:", "and 5 more bad records")
        .doesNotContain("bad.jsonl:21:");
  }

  @Test
  void samplesThatHaveNoEffectSayWhy() {
    tenon
        .json("odd.jsonl", "{'amount':1}", "{'key':'k','value':null}", "{'inputs':[]}")
        .json("o.jsonl", "{'total':1}");
    Run run =
        tenon.attempt(
            TOTALS
                + ORDERS
                + "CREATE TABLE o AS SELECT * FROM orders; INSERT INTO sales VALUES (NULL, 1)",
            "-i sales=odd.jsonl -i orders=o.jsonl");
    assertThat(run.exitCode()).isZero();
    assertThat(run.err())
        .contains(
            "odd.jsonl:1: skipped record: it does not count in totals, since it gives a null in a"
                + " key",
            "odd.jsonl:2: skipped record: it does not count in totals, since a stream's record"
                + " needs a value",
            "odd.jsonl:3: warning: it has none of the source's columns",
            "o.jsonl:1: skipped record: it does not count in o, since a table's record needs a key",
            "s.sql:4: skipped record");
  }

  @Test
  void failuresWithNoOneRecordNameTheRecordThatLedToThem() {
    tenon.json("n.jsonl", "{'n':2147483647}", "{'n':1}");
    String source = "CREATE STREAM s (n INT) WITH (FORMAT='JSON');\n";
    assertThat(tenon.attempt(source + "SELECT SUM(n) FROM s", "-i n.jsonl").error(1))
        .contains("n.jsonl:2", "INT")
        .doesNotContain("\tat ");
    assertThat(tenon.attempt(source + "SELECT 1 / (COUNT(*) - 2) FROM s", "-i n.jsonl").err())
        .contains("n.jsonl:2: bad record: for ", "division by zero");
  }
}
