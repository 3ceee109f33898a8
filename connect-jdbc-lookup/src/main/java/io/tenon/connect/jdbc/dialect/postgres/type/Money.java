package io.tenon.connect.jdbc.dialect.postgres.type;

import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Decimals;
import io.tenon.connect.core.value.UnionValues;
import io.tenon.connect.core.value.ValueType;
import io.tenon.connect.jdbc.dialect.Queries;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The type {@code money}, which the server would round in silence. The server's {@code lc_monetary}
 * gives its scale and its decimal point.
 */
record Money(int scale, String point) {
  static final String NAME = "pg_catalog.money";

  private static final String FORM =
      "SELECT scale(0::money::numeric), coalesce(substring(0::money::text FROM '0([^0])0'), '.')";
  private static final int PRECISION = 19;

  /** A number's digits, or Debezium's base64. Other text is an amount as the server spells it. */
  private static final Pattern UNFORMATTED = Pattern.compile("\\s*[\\w+/=.-]*\\s*");

  static Money of(Connection connection) throws SQLException {
    return Queries.queryOne(connection, FORM, row -> new Money(row.getInt(1), row.getString(2)));
  }

  /** Gives the text that the server reads as the amount. */
  ValueType values(RoundingMode rounding) {
    ValueType amounts = Decimals.of(PRECISION, scale, rounding).then(this::text);
    Pattern tooFine = Pattern.compile(Pattern.quote(point) + "(\\d{" + (scale + 1) + ",})");
    Coercion ofDigits = amounts.from(null);
    return UnionValues.unwrapping(
        source -> {
          Coercion ofNumber = amounts.from(source);
          return value -> {
            if (!(value instanceof String text) || UNFORMATTED.matcher(text).matches()) {
              return ofNumber.apply(value);
            }
            Matcher fraction = tooFine.matcher(text);
            return fraction.find() ? ofDigits.apply(digits(text, fraction)) : text;
          };
        });
  }

  /** An amount in brackets is negative. */
  private static String digits(String amount, Matcher fraction) {
    String sign = amount.contains("-") || amount.contains("(") ? "-" : "";
    String whole = amount.substring(0, fraction.start()).replaceAll("\\D", "");
    return sign + "0" + whole + "." + fraction.group(1);
  }

  private Object text(Object amount) {
    return amount instanceof BigDecimal exact
        ? exact.toPlainString().replace(".", point)
        : amount.toString();
  }
}
