package io.tenon.connect.jdbc.lookup;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.jdbc.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;

/** Checks a lookup's options against its database, for a connector that is being submitted. */
public final class LookupCheck {
  private LookupCheck() {}

  /** Throws {@link OptionException}. */
  public static void run(JdbcLookupOptions options, Dialect dialect) {
    try (Connection connection = options.connection().connectOnce(dialect)) {
      LookupPlan.of(connection, dialect, options);
    } catch (SQLException e) {
      throw new OptionException(dialect.failures().optionAtFault(e), dialect.failures().explain(e));
    } catch (MisconfigurationException e) {
      throw new OptionException(JdbcLookupOptions.TABLE, String.valueOf(e.getMessage()));
    }
  }
}
