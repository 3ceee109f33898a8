package io.tenon.connect.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table reads Debezium's events and keys as they come, with schemas and without. */
class ChangeEventsTest {
  private static final String SCRIPT =
      """
      CREATE TABLE src (id BIGINT PRIMARY KEY, total DECIMAL(6,2), note STRING) WITH (FORMAT='JSON');
      CREATE TABLE res AS SELECT * FROM src
      """;

  private final LocalScript script = new LocalScript(SCRIPT);

  @Test
  void eventsWithoutSchemasAreUpsertsAndDeletes() {
    script.send(
        "src",
        "{'id':1} => " + event("r", "{'id':1,'total':'10.50','note':'long'}"),
        "{'id':1} => " + event("u", "{'id':1,'total':11,'note':'__debezium_unavailable_value'}"),
        "- => {'op':'m','source':{},'message':{}}",
        " { 'ID' : '1' } => {'op':'plain','total':12}",
        "1 => {'before':{'id':1},'after':null,'source':{},'op':'d'}",
        "{'id':1} => -");

    assertThat(script.records("res"))
        .containsExactly(
            "1 => {'total':10.50,'note':'long'}",
            "1 => {'total':11.00,'note':'long'}",
            "1 => {'total':12.00,'note':null}",
            "1 => -");
    assertThat(script.errors()).isEmpty();
  }

  @Test
  void eventWithSchemasHasItsDecimalInBase64() {
    String row =
        "'type':'struct','optional':true,'fields':[{'field':'total','type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'}}]";

    script.send(
        "src",
        "{'schema':{'type':'struct','fields':[{'field':'id','type':'int32'}]},'payload':{'id':7}}"
            + " => {'schema':{'type':'struct','fields':[{'field':'after',"
            + row
            + "},{'field':'op','type':'string'}]},'payload':{'after':{'total':'BBo='},'op':'c'}}",
        "{'schema':{'type':'int64'},'payload':8} => {'total':1}");

    assertThat(script.records("res"))
        .containsExactly("7 => {'total':10.50,'note':null}", "8 => {'total':1.00,'note':null}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          {'id':1}       | {'op':'u','source':{},'after':{'total':'BBo='}}  | decimal.handling.mode=string
          {'id':1}       | {'op':'u','source':{},'after':{'total':1.234}}   | total
          {'id':2}       | {'op':'u','source':{},'after':{'note':'__debezium_unavailable_value'}} | REPLICA IDENTITY FULL
          -              | {'op':'t','source':{}}                           | TRUNCATE
          -              | {'op':'c','source':{},'after':{}}                | has no key
          {'id':1,'x':2} | {'total':2}                                      | the key has the fields [id, x]
          {'number':1}   | -                                                | the key has the fields [number]
          {'id':1}       | {'total':                                        | Reading a value of src
          """)
  void badRecordLeavesItsKeyItsRow(String key, String value, String cure) {
    script.send("src", "1 => {'total':1}", key + " => " + value);

    assertThat(script.records("res")).containsExactly("1 => {'total':1.00,'note':null}");
    assertThat(script.records(LocalScript.DEAD)).containsExactly(key + " => " + value);
    assertThat(script.errors()).singleElement().asString().contains("src-0@1", cure);
  }

  @Test
  void jsonKeyOfEightBytesIsNotTakenForABigint() {
    LocalScript wrongFormat =
        new LocalScript(SCRIPT.replace("FORMAT", "VALUE_FORMAT"))
            .send("src", "{'id':1} => " + event("c", "{}"));

    assertThat(wrongFormat.errors()).singleElement().asString().contains("KEY_FORMAT='JSON'");
  }

  @Test
  void timeOfAnEventWithNoSchemaNeedsItsUnitIfThatIsInDoubt() {
    String sql =
        "CREATE TABLE src (id INT PRIMARY KEY, at TIMESTAMP) WITH (FORMAT='JSON'); CREATE TABLE res"
            + " AS SELECT * FROM src";
    String[] records = {
      "1 => " + event("c", "{'at':1767225600000000}"), "2 => " + event("c", "{'at':5000}")
    };

    assertThat(new LocalScript(sql).send("src", records).errors())
        .hasSize(2)
        .first()
        .asString()
        .contains("epoch.unit=at:microseconds");
    assertThat(
            new LocalScript(sql, "epoch.unit=other:seconds, at:microseconds")
                .send("src", records)
                .table("res"))
        .containsExactly("1 => {'at':1767225600000}", "2 => {'at':5}");
  }

  @Test
  void timeFinerThanAScriptsTypeIsABadRecord() {
    LocalScript script =
        new LocalScript(
                "CREATE TABLE src (id INT PRIMARY KEY, at TIMESTAMP) WITH (FORMAT='JSON'); CREATE"
                    + " TABLE res AS SELECT * FROM src")
            .send(
                "src",
                "1 => {'at':'2026-01-01T00:00:00.000001Z'}",
                "2 => {'at':'2026-01-01T00:00:00Z'}");

    assertThat(script.errors()).singleElement().asString().contains("fractional digits");
    assertThat(script.table("res")).containsExactly("2 => {'at':1767225600000}");
  }

  private static String event(String op, String after) {
    return "{'before':null,'after':"
        + after
        + ",'source':{'table':'t'},'op':'"
        + op
        + "','ts_ms':1}";
  }
}
