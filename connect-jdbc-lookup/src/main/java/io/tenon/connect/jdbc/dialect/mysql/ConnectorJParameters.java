package io.tenon.connect.jdbc.dialect.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.connection.JdbcConnectionOptions;
import java.net.URLDecoder;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of MySQL's Connector/J that change values. MariaDB's driver would ignore most of
 * them, so each is either honoured here or refused.
 */
final class ConnectorJParameters {
  static final String ZERO_DATES = "zeroDateTimeBehavior";

  /**
   * The parameters that would make MariaDB's driver convert times between zones. They are checked
   * here, and never reach the driver.
   */
  static final String OF_ZONES =
      "(?i)(serverTimezone|connectionTimeZone|timezone|forceConnectionTimeZoneToSession|preserveInstants)=[^&]*";

  private static final String YES = "true|yes|1|";
  private static final String NO = "false|no|0";
  private static final String UNICODE = "utf-?8(mb[34])?|null|";
  private static final String IS_UNICODE = "text is always sent and read as UTF-8";
  private static final String IS_NUMBER = "a TINYINT(1) is read as a number, since it can hold 2";
  private static final String IS_BYTES = "a BLOB is read as bytes, which a query can CAST to CHAR";
  private static final String KEEPS_FRACTION = "a fraction of a second is always sent";
  private static final String SESSION_IN_UTC = "a session's zone is always UTC";
  private static final Pattern SESSION_ZONE =
      Pattern.compile("(?i)\\btime_zone\\s*=\\s*['\"]?([^'\",;]*)");

  private static final List<Rule> RULES =
      List.of(
          new Rule("tinyInt1isBit", NO, IS_NUMBER),
          new Rule("transformedBitIsBoolean", NO, IS_NUMBER),
          new Rule("yearIsDateType", NO, "a YEAR is read as a number"),
          new Rule("treatUtilDateAsTimestamp", YES, "a timestamp always keeps its time of day"),
          new Rule("sendFractionalSeconds", YES, KEEPS_FRACTION),
          new Rule("sendFractionalSecondsForTime", YES, KEEPS_FRACTION),
          new Rule("preserveInstants", YES, "an instant is always kept, whatever the JVM's zone"),
          new Rule("jdbcCompliantTruncation", YES, "a value that does not fit is a bad record"),
          new Rule("allowNanAndInf", NO, "NaN and infinity are bad records"),
          new Rule("padCharsWithSpace", NO, "a CHAR is read without padding"),
          new Rule("blobsAreStrings", NO, IS_BYTES),
          new Rule("functionsNeverReturnBlobs", NO, IS_BYTES),
          new Rule("useBlobToStoreUTF8OutsideBMP", NO, IS_BYTES),
          new Rule("autoDeserialize", NO, IS_BYTES),
          new Rule("maxRows", "0|-1", "every row is read"),
          new Rule("useUnicode", YES, IS_UNICODE),
          new Rule("useOldUTF8Behavior", NO, IS_UNICODE),
          new Rule("characterEncoding", UNICODE, IS_UNICODE),
          new Rule("characterSetResults", UNICODE, IS_UNICODE),
          new Rule("clobCharacterEncoding", UNICODE, IS_UNICODE),
          new Rule("customCharsetMapping", "", IS_UNICODE),
          new Rule("connectionCollation", "utf8mb4_\\w+|", IS_UNICODE));

  private final Map<String, Parameter> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /**
   * A parameter of which only some values describe what the plugins do.
   *
   * @param accepted a pattern of those values
   * @param behaviour what the plugins do
   */
  private record Rule(String name, String accepted, String behaviour) {}

  /** A parameter as the user wrote it, and the option that holds it. */
  private record Parameter(String option, String name, String value) {
    OptionException refusal(String reason) {
      return new OptionException(option, name + " cannot be honoured: " + reason);
    }

    boolean is(String pattern) {
      return value.matches("(?i)" + pattern);
    }
  }

  /** As in the driver, the URL's parameters take precedence over the properties. */
  ConnectorJParameters(String url, Map<String, Password> properties) {
    properties.forEach(
        (name, value) -> given.put(name, new Parameter("connection." + name, name, value.value())));
    int query = url.indexOf('?');
    for (String pair : query < 0 ? new String[0] : url.substring(query + 1).split("&", 0)) {
      String[] parts = pair.split("=", 2);
      String value = parts.length > 1 ? decoded(parts[1]) : "";
      given.put(parts[0], new Parameter(JdbcConnectionOptions.URL, parts[0], value));
    }
  }

  /** A value that {@link #check} refuses gives the default. */
  ZeroDates zeroDates() {
    Parameter stated = given.get(ZERO_DATES);
    return requireNonNullElse(
        stated == null ? null : ZeroDates.named(stated.value), ZeroDates.EXCEPTION);
  }

  /** Throws {@link OptionException} for the first parameter that cannot be honoured. */
  void check(ZoneId zone) {
    for (Rule rule : RULES) {
      Parameter stated = given.get(rule.name);
      if (stated != null && !stated.is(rule.accepted)) {
        throw stated.refusal(rule.behaviour + "; remove the parameter");
      }
    }
    Parameter zeroDates = given.get(ZERO_DATES);
    if (zeroDates != null && ZeroDates.named(zeroDates.value) == null) {
      throw zeroDates.refusal("it must be EXCEPTION, CONVERT_TO_NULL or ROUND");
    }
    checkZones(zone);
    checkSessionZone(zone);
  }

  private void checkZones(ZoneId zone) {
    for (String name : List.of("connectionTimeZone", "serverTimezone", "timezone")) {
      Parameter stated = given.get(name);
      if (stated != null && !stated.is("disabled?|") && !isZone(stated.value, zone)) {
        ZoneId meant = zoneNamed(stated.value);
        throw stated.refusal(
            ("db.timezone gives the zone of a DATETIME, and it is " + zone.getId())
                + (meant == null ? "" : "; set db.timezone=" + meant.getId() + ", or")
                + (meant == null ? "; remove the parameter" : " remove the parameter"));
      }
    }
  }

  private void checkSessionZone(ZoneId zone) {
    Parameter forced = given.get("forceConnectionTimeZoneToSession");
    if (forced != null && !forced.is(NO) && !isZone("UTC", zone)) {
      throw forced.refusal(SESSION_IN_UTC + "; remove the parameter");
    }
    Parameter variables = given.get("sessionVariables");
    if (variables != null) {
      Matcher stated = SESSION_ZONE.matcher(variables.value);
      if (stated.find() && !isZone(stated.group(1), ZoneOffset.UTC)) {
        throw variables.refusal(SESSION_IN_UTC + "; remove time_zone from it");
      }
    }
  }

  private static boolean isZone(String name, ZoneId zone) {
    ZoneId named = zoneNamed(name);
    return named != null && named.normalized().getRules().equals(zone.normalized().getRules());
  }

  /** Returns null for a name such as LOCAL or SERVER. */
  private static @Nullable ZoneId zoneNamed(String name) {
    try {
      return Temporals.zoneNamed(name.replaceFirst("(?<=[+-])(?=\\d:)", "0"));
    } catch (DateTimeException e) {
      return null;
    }
  }

  /** A plus sign is kept, since it is part of an offset more often than it stands for a space. */
  private static String decoded(String value) {
    try {
      return URLDecoder.decode(value.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException notEncoded) {
      return value;
    }
  }
}
