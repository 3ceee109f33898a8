package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A parameter of Connector/J that changes values is honoured or refused. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#mySqls")
class ConnectorJParametersTest {
  private static final String TO_NULL = "zeroDateTimeBehavior=convertToNull";

  @RegisterExtension final TestDatabase db;
  private final String url;

  ConnectorJParametersTest(Engine engine) {
    db = new TestDatabase(engine);
    url = "connection.url=jdbc:mysql://127.0.0.1:" + engine.port() + "/tests?";
  }

  @BeforeEach
  void createTable() {
    db.execute(
        """
        SET sql_mode = ''; CREATE TABLE t (id int PRIMARY KEY, d date, dt datetime NOT NULL,
          ts timestamp NOT NULL DEFAULT 0); INSERT INTO t VALUES (0, 0, 0, 0); SET sql_mode = DEFAULT
        """);
  }

  @Test
  void zeroDateIsReadAsTheParameterSays() {
    assertThat(db.source("mode=bulk").failure()).contains("\"d\"", "zeroDateTimeBehavior");
    assertThatThrownBy(() -> lookUp("")).hasMessageContaining("zeroDateTimeBehavior");
    db.closePlugins();

    assertThat(db.source("mode=bulk", url + TO_NULL).values(1))
        .containsExactly("{'id':0,'d':null,'dt':null,'ts':null}");
    assertThat(lookUp(TO_NULL)).containsExactly("{'d':null,'dt':null,'ts':null}");
    assertThat(lookUp("zeroDateTimeBehavior=ROUND"))
        .containsExactly(
            "{'d':'0001-01-01','dt':'0001-01-01T00:00:00','ts':'0001-01-01T00:00:00Z'}");
    db.closePlugins();

    assertThat(db.source("mode=bulk;text.columns=d,dt,ts").values(1))
        .containsExactly(
            "{'id':0,'d':'0000-00-00','dt':'0000-00-00 00:00:00','ts':'0000-00-00 00:00:00'}");
  }

  @ParameterizedTest
  @CsvSource({"dt, CONVERT_TO_NULL", "ts, round"})
  void cursorMissesNoRowWithAZeroDate(String cursor, String behaviour) {
    db.execute(
        """
        SET sql_mode = ''; INSERT INTO t VALUES (1, 0, 0, 0), (2, 0, 0, 0),
          (3, 0, '2024-03-01', '2024-03-01'); SET sql_mode = DEFAULT
        """);
    SourceRun source =
        db.source(
            "mode=timestamp;db.timezone=UTC;timestamp.column.name=" + cursor,
            "connection.zeroDateTimeBehavior=" + behaviour);

    assertThat(source.column("id", 2)).containsExactly(0, 1);
    assertThat(source.restart().column("id", 2)).containsExactly(2, 3);
  }

  @Test
  void zeroDateInAKeyIsNeverNull() {
    db.execute(
        "SET sql_mode = ''; ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (dt, id); SET sql_mode"
            + " = DEFAULT");

    assertThat(db.source("mode=bulk", url + TO_NULL).failure()).contains("\"dt\"", "a key");
    db.closePlugins();
    assertThat(db.source("mode=bulk;text.columns=dt", url + TO_NULL).column("dt", 1))
        .containsExactly("0000-00-00 00:00:00");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tinyInt1isBit=true",
        "yearIsDateType=TRUE",
        "treatUtilDateAsTimestamp=false",
        "characterEncoding=latin1",
        "serverTimezone=Asia%2FShanghai",
        "connectionTimeZone=LOCAL",
        "sessionVariables=time_zone='+08:00'",
        "zeroDateTimeBehavior=skip"
      })
  void parameterThatCannotBeHonouredIsRefusedByName(String parameter) {
    String name = parameter.split("=", 2)[0];

    assertThat(db.problems("topics=t", url + parameter).get("connection.url")).contains(name);
    assertThat(db.sourceProblems("mode=bulk", url + parameter).get("connection.url"))
        .contains(name);
    assertThatThrownBy(() -> lookUp(parameter)).hasMessageContaining(name);
  }

  /** The time does not exist in the zone of the tests' JVM. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "useUnicode=true&characterEncoding=UTF-8&tinyInt1isBit=false",
        "serverTimezone=GMT%2B8&useLegacyDatetimeCode=false",
        "connectionTimeZone=+08:00&preserveInstants=true"
      })
  void parameterThatSaysWhatIsDoneChangesNoValue(String parameters) {
    String[] settings = {url + parameters + "&" + TO_NULL, "db.timezone=+08:00"};
    assertThat(db.problems("topics=t", settings[0], settings[1])).isEmpty();

    db.upsertSink(settings)
        .add(0, "{'dt':'2024-09-28T19:00:00Z','ts':'2024-09-29T03:00:00Z'}")
        .flush();

    assertThat(db.rows("SELECT CAST(dt AS CHAR), unix_timestamp(ts) FROM t"))
        .containsExactly("2024-09-29 03:00:00|1727578800");
    assertThat(db.source("mode=bulk", settings[0], settings[1]).values(1))
        .containsExactly("{'id':0,'d':null,'dt':1727578800000000,'ts':'2024-09-29T03:00:00Z'}");
    db.closePlugins();
    assertThat(db.source("mode=bulk;text.columns=dt", settings[0]).column("dt", 1))
        .containsExactly("2024-09-29 03:00:00");
  }

  private List<String> lookUp(String parameters) {
    return Lookups.open(db, false, "table=t;on=key=id", url + parameters)
        .apply(Lookups.records("{}"));
  }
}
