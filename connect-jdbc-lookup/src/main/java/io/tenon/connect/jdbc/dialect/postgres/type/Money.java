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
 * The type {@code money}, whose values the server would silently round. The scale and the decimal
 * separator come from the server's {@code lc_monetary}.
 */
record Money(int scale, String point) {
  static final String NAME = "pg_catalog.money";

  private static final String FORM =
      "SELECT scale(0::money::numeric), coalesce(substring(0::money::text FROM '0([^0])0'), '.')";
  private static final int PRECISION = 19;

  /**
   * Matches a plain number, or Debezium's base64. Any other text is taken as an amount in the
   * server's own format.
   */
  private static final Pattern UNFORMATTED = Pattern.compile("\\s*[\\w+/=.-]*\\s*");

  static Money of(Connection connection) throws SQLException {
    return Queries.queryOne(connection, FORM, row -> new Money(row.getInt(1), row.getString(2)));
  }

  /** Coerces an amount to text that the server parses as that amount. */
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

  /** Turns a formatted amount into a plain number. An amount in parentheses is negative. */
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
