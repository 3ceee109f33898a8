package io.tenon.connect.transforms;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.localstack.database.Database;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

/**
 * Random expressions give the same here and in PostgreSQL, or fail in both. They leave out what the
 * languages define apart: the scale of a quotient, ties in ROUND, and casts of fractions.
 */
class PostgresDifferentialTest {
  private static final int EXPRESSIONS = 1_500;
  private static final String COLUMNS =
      "i INT, j INT, l BIGINT, m DECIMAL(8,2), d DOUBLE, s STRING, t STRING, b BOOLEAN, w"
          + " TIMESTAMP";
  private static final List<String> ROWS =
      List.of(
          "{'i':7,'j':-2,'l':5000000000,'m':19.95,'d':0.25,'s':'Banana"
              + " split','t':'an','b':true,'w':'2024-03-01T10:07:31.250Z'}",
          "{'i':2147483647,'j':0,'l':-9223372036854775807,'m':-0.05,'d':-1e10,'s':'né😀%_','t':'','b':false,'w':'1969-12-31T23:59:59Z'}",
          "{'i':-3,'j':3,'l':3,'m':3.00,'d':3.0,'s':'12','t':'_%','b':null,'w':'2000-02-29T00:00:00Z'}",
          "{'i':null,'j':1,'l':null,'m':null,'d':null,'s':null,'t':'b','b':true,'w':null}");

  /**
   * For each type, its leaves, and then its forms: ours, and after a bar PostgreSQL's if that
   * differs.
   */
  private static final Map<Character, List<String>> LEAVES =
      Map.of(
          'I', List.of("i", "j", "1", "2", "(-1)", "0", "1000", "CAST(NULL AS INT)"),
          'L', List.of("l", "3000000000", "CAST(i AS BIGINT)"),
          'M', List.of("m", "1.5", "0.125", "(-2.50)"),
          'D', List.of("d", "2e0 ¦ 2e0::float8", "15e-1 ¦ 1.5::float8"),
          'S', List.of("s", "t", "'a'", "''", "'%an_'", "'É'", "CAST(NULL AS STRING) ¦ NULL::text"),
          'B', List.of("b", "TRUE", "FALSE", "CAST(NULL AS BOOLEAN)"),
          'W', List.of("w", "TIMESTAMP '2024-03-01 10:00:00'"));

  private static final Map<Character, List<String>> FORMS =
      Map.of(
          'I',
              List.of(
                  "(#I + #I)",
                  "(#I - #I * #I)",
                  "(#I / #I)",
                  "(#I % #I)",
                  "(- #I)",
                  "ABS(#I)",
                  "LENGTH(#S)",
                  "CAST(#L + 0 AS INT)",
                  "INSTR(#S, 'an') ¦ STRPOS(#S, 'an')",
                  "SIGN(#M) ¦ SIGN(#M)::int",
                  "ARRAY[#I, #I][1 + ABS(j)] ¦ (ARRAY[#I, #I])[1 + ABS(j)]"),
          'L',
              List.of(
                  "(#L + #I)",
                  "(#L * #L)",
                  "(#I - #L)",
                  "(#L / #I)",
                  "(#L % #I)",
                  "ABS(#L)",
                  "UNIX_TIMESTAMP(#W) ¦ (EXTRACT(epoch FROM #W) * 1000)::bigint"),
          'M',
              List.of(
                  "(#M + #I)",
                  "(#M * #M)",
                  "(#L - #M)",
                  "(#M % #M)",
                  "ABS(#M)",
                  "CEIL(#M)",
                  "FLOOR(#M)",
                  "TRUNC(#M, 1)",
                  "ROUND(ABS(#M), 1)",
                  "CAST(#M AS DECIMAL(4,1))"),
          'D',
              List.of(
                  "(#D + #I)",
                  "(#D * #M)",
                  "(#L / #D)",
                  "(#D - #D)",
                  "SQRT(#D)",
                  "FLOOR(#D)",
                  "CAST(#M AS DOUBLE) ¦ (#M)::float8"),
          'S',
              List.of(
                  "(#S || #S)",
                  "CONCAT(#S, #I)",
                  "CONCAT_WS(#S, #S, #S)",
                  "SUBSTRING(#S, 2, 3) ¦ SUBSTR(#S, 2, 3)",
                  "TRIM(#S)",
                  "LPAD(#S, 7, 'xy')",
                  "RPAD(#S, 3, '*')",
                  "REPLACE(#S, #S, #S)",
                  "MD5(#S)",
                  "CAST(#L AS VARCHAR)",
                  "REGEXP_REPLACE(#S, '[an]+', '-') ¦ REGEXP_REPLACE(#S, '[an]+', '-', 'g')",
                  "FORMAT_TIMESTAMP(#W, 'yyyy-MM-dd HH:mm:ss.SSS') ¦ TO_CHAR(#W, 'YYYY-MM-DD"
                      + " HH24:MI:SS.MS')"),
          'B',
              List.of(
                  "(#I < #L)",
                  "(#M = #I)",
                  "(#D >= #M)",
                  "(#S < #S) ¦ (#S < #S COLLATE \"C\")",
                  "(#S <> #S)",
                  "(#W <= #W)",
                  "(#B = #B)",
                  "(NOT #B)",
                  "(#B AND #B)",
                  "(#B OR NOT #B AND #B)",
                  "(#S IS NULL)",
                  "(#I IS NOT DISTINCT FROM #L)",
                  "(#I IN (#I, #L))",
                  "(#S NOT IN (#S, #S))",
                  "(#M BETWEEN #I AND #L)",
                  "(#I NOT BETWEEN #I AND #I)",
                  "(#S LIKE #S)"),
          'W',
              List.of(
                  "TIMESTAMPADD(MINUTES, j, #W) ¦ (#W + j * INTERVAL '1 min')",
                  "TUMBLE_START(#W, '7 minutes') ¦ DATE_BIN('7 min', #W, TIMESTAMP '1970-01-01')",
                  "CONVERT_TZ(#W, 'UTC', 'Asia/Tokyo') ¦ (#W AT TIME ZONE 'UTC' AT TIME ZONE"
                      + " 'Asia/Tokyo')"));
  private static final List<String> ANY_TYPE =
      List.of(
          "COALESCE(#T, #T)",
          "NULLIF(#T, #T)",
          "CASE WHEN #B THEN #T WHEN #B THEN #T END",
          "CASE #I WHEN #I THEN #T ELSE #T END");

  private final Random random = new Random(7);

  private record Pair(String ours, String theirs) {}

  @Test
  void structsAndMapsAgreeWithPostgres() throws SQLException {
    int compared = 0;
    int failedInBoth = 0;
    try (Database database = Servers.STACK.postgres().createDatabase("differential");
        Connection connection = database.connect()) {
      database.execute(
          "CREATE TABLE r (n serial, i int, j int, l bigint, m numeric(8,2), d float8, s text, t"
              + " text, b bool, w timestamp)");
      ROWS.forEach(
          row ->
              database.execute(
                  "INSERT INTO r SELECT nextval('r_n_seq'), i, j, l, m, d, s, t, b, w FROM"
                      + " json_populate_record(NULL::r, '"
                      + row.replace('\'', '"')
                      + "')"));
      List<Struct> structs = ROWS.stream().map(row -> Transforms.struct(COLUMNS, row)).toList();
      for (int round = 0; round < EXPRESSIONS; round++) {
        char type = "ILMDSBBW".charAt(round % 8);
        Pair expression = expression(type, 1 + round % 3);
        Select<SinkRecord> select = Transforms.select("SELECT " + expression.ours + " AS x");
        for (int row = 0; row < ROWS.size(); row++) {
          String expected = theirs(connection, expression.theirs, type, row);
          String found = ours(select, structs.get(row));
          if (expected.equals("fails") != found.equals("fails") && mayStopEarly(expression.ours)) {
            continue;
          }
          assertThat(found).as(expression.ours + " of " + ROWS.get(row)).isEqualTo(expected);
          compared++;
          failedInBoth += expected.equals("fails") ? 1 : 0;
          // With no schema an INT is a BIGINT, a decimal a DOUBLE, and a timestamp text.
          if (!expected.equals("fails") && !expression.ours.matches(".*\\b[mw]\\b.*")) {
            assertThat(ours(select, ROWS.get(row)))
                .as(expression.ours + " of the map " + ROWS.get(row))
                .isEqualTo(expected);
          }
        }
      }
    }
    assertThat(compared).isGreaterThan(EXPRESSIONS * ROWS.size() * 97 / 100);
    assertThat(failedInBoth).isBetween(50, compared / 4);
  }

  /** PostgreSQL folds constants before it runs a query, and so meets or avoids other failures. */
  private static boolean mayStopEarly(String expression) {
    return expression.matches(".*(NULL|CASE|COALESCE| AND | OR | IN ).*");
  }

  private Pair expression(char type, int depth) {
    List<String> forms =
        depth == 0 ? LEAVES.get(type) : random.nextInt(5) == 0 ? ANY_TYPE : FORMS.get(type);
    String[] sides = forms.get(random.nextInt(forms.size())).replace("#T", "#" + type).split(" ¦ ");
    String ours = sides[0];
    String theirs = sides[sides.length - 1];
    for (int hole = ours.indexOf('#'); hole >= 0; hole = ours.indexOf('#')) {
      Pair operand = expression(ours.charAt(hole + 1), random.nextInt(depth));
      ours = ours.replaceFirst("#.", Matcher.quoteReplacement(operand.ours));
      theirs = theirs.replaceFirst("#.", Matcher.quoteReplacement(operand.theirs));
    }
    return new Pair(ours, theirs);
  }

  private static String ours(Select<SinkRecord> select, Object row) {
    try {
      SchemaAndValue result = Rows.find(select.apply(Transforms.record(null, row)).value(), "x");
      return result.value() == null
          ? "null"
          : canonical((String) Scalars.TEXT.from(result.schema()).apply(result.value()));
    } catch (BadRecordException e) {
      return "fails";
    }
  }

  private static String theirs(Connection connection, String expression, char type, int row)
      throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result =
            statement.executeQuery("SELECT " + expression + " FROM r WHERE n = " + (row + 1))) {
      result.next();
      if (result.getObject(1) == null) {
        return "null";
      }
      return canonical(
          type == 'W'
              ? result.getObject(1, LocalDateTime.class).toInstant(ZoneOffset.UTC).toString()
              : result.getObject(1).toString());
    } catch (SQLException e) {
      // Only a data exception is an answer.
      if (e.getSQLState().startsWith("22")) {
        return "fails";
      }
      throw new SQLException(expression, e);
    }
  }

  private static String canonical(String text) {
    return text.matches("-?(0|[1-9]\\d*)(\\.\\d+)?(E-?\\d{1,3})?")
        ? new BigDecimal(text).stripTrailingZeros().toPlainString()
        : text;
  }
}
