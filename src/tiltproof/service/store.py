"""Sessions in SQLite or PostgreSQL. A change holds its session's lock, so replicas cannot race."""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sql

from tiltproof.errors import TiltproofError
from tiltproof.service.sessions import Session, closed, now

Changed = TypeVar("Changed")

SCHEMA = 1
SCHEMA_LOCK = 0x74696C74  # any number that replicas agree on

metadata = sql.MetaData()
schema = sql.Table("tiltproof_schema", metadata, sql.Column("version", sql.Integer, primary_key=True))
sessions = sql.Table(
    "tiltproof_sessions",
    metadata,
    sql.Column("id", sql.String(32), primary_key=True),
    sql.Column("token_sha256", sql.String(64), nullable=False, unique=True),
    sql.Column("expires_at", sql.Double, nullable=False, index=True),  # Unix time
    sql.Column("body", sql.Text, nullable=False),  # a `Session`, as JSON
)
files = sql.Table(
    "tiltproof_files",
    metadata,
    sql.Column("session_id", sql.ForeignKey(sessions.c.id, ondelete="CASCADE"), primary_key=True),
    sql.Column("name", sql.String(32), primary_key=True),
    sql.Column("content", sql.LargeBinary, nullable=False),
)


class Store:
    def __init__(self, url: str) -> None:
        try:
            self._engine = _engine(sql.make_url(url))
            self._prepare()
        except (sql.exc.SQLAlchemyError, ValueError) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise TiltproofError("usage", f"The database cannot be opened: {cause}") from error

    def add(self, session: Session, token: str) -> None:
        row = {"id": session.id, "token_sha256": _digest(token), "expires_at": session.expires_at.timestamp()}
        with self._engine.begin() as database:
            database.execute(sessions.insert().values(body=session.model_dump_json(), **row))

    def by_id(self, session_id: str) -> Session:
        with self._engine.begin() as database:
            return _found(database, sessions.c.id == session_id, _no_session())

    def by_token(self, token: str) -> Session:
        with self._engine.begin() as database:
            return _found(database, sessions.c.token_sha256 == _digest(token), closed())

    def change(self, session_id: str, change: Callable[[Session], Changed]) -> tuple[Session, Changed]:
        with self._engine.begin() as database:
            return _changed(database, session_id, change)

    def change_with_files(
        self, session_id: str, change: Callable[[Session], bool], contents: Mapping[str, bytes | None]
    ) -> Session:
        """If the change returns true, files of these names are replaced along with it."""
        with self._engine.begin() as database:
            session, is_made = _changed(database, session_id, change)
            for name, content in contents.items() if is_made else ():
                database.execute(files.delete().filter_by(session_id=session_id, name=name))
                if content:
                    database.execute(files.insert().values(session_id=session_id, name=name, content=content))
            return session

    def file(self, session_id: str, name: str) -> bytes:
        with self._engine.begin() as database:
            _found(database, sessions.c.id == session_id, _no_session())
            query = sql.select(files.c.content).filter_by(session_id=session_id, name=name)
            content: bytes | None = database.scalar(query)
        if content is None:
            raise TiltproofError("not_found", "Nothing was kept: that takes `keep`, and a judged recording.")
        return content

    def delete(self, session_id: str) -> None:
        with self._engine.begin() as database:
            if not database.execute(sessions.delete().filter_by(id=session_id)).rowcount:
                raise _no_session()

    def delete_expired(self) -> None:
        with self._engine.begin() as database:
            database.execute(sessions.delete().where(sessions.c.expires_at <= now().timestamp()))

    def ping(self) -> None:
        with self._engine.begin() as database:
            database.execute(schema.select())

    def close(self) -> None:
        self._engine.dispose()

    def _prepare(self) -> None:
        with self._engine.begin() as database:
            if database.dialect.name == "postgresql":  # replicas start together
                database.execute(sql.select(sql.func.pg_advisory_xact_lock(SCHEMA_LOCK)))
            schema.create(database, checkfirst=True)
            version = database.scalar(schema.select())
            if version is None:
                metadata.create_all(database)
                database.execute(schema.insert().values(version=SCHEMA))
            elif version > SCHEMA:
                raise TiltproofError(
                    "newer_database", "A newer Tiltproof made this database. Upgrade to use it."
                )


def _engine(url: sql.URL) -> sql.Engine:
    if url.get_backend_name() in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
        return sql.create_engine(
            url, hide_parameters=True, pool_pre_ping=True, connect_args={"connect_timeout": 5}
        )
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise ValueError("give sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME")
    Path(url.database).touch(0o600)
    engine = sql.create_engine(
        url, hide_parameters=True, connect_args={"isolation_level": None, "timeout": 30}
    )

    @sql.event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")

    @sql.event.listens_for(engine, "begin")
    def lock(database: sql.Connection) -> None:
        database.exec_driver_sql("BEGIN IMMEDIATE")  # SQLite has no row locks

    return engine


def _found(database: sql.Connection, which: sql.ColumnElement[bool], otherwise: TiltproofError) -> Session:
    query = sql.select(sessions.c.body).where(which, sessions.c.expires_at > now().timestamp())
    if (body := database.scalar(query.with_for_update())) is None:
        raise otherwise
    return Session.model_validate_json(body)


def _changed(
    database: sql.Connection, session_id: str, change: Callable[[Session], Changed]
) -> tuple[Session, Changed]:
    session = _found(database, sessions.c.id == session_id, closed())
    changed = change(session)
    database.execute(sessions.update().filter_by(id=session_id).values(body=session.model_dump_json()))
    return session, changed


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _no_session() -> TiltproofError:
    return TiltproofError("not_found", "There is no such session, or it has expired.")
