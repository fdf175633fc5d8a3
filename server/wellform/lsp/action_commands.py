"""Code actions as commands, for clients that take no code action literals."""

from collections.abc import Sequence
from typing import Any

from lsprotocol import types

from wellform.lsp.actions import Actions
from wellform.lsp.arguments import APPLY, JSON
from wellform.lsp.session import Session


class ActionCommands:
    def __init__(self, session: Session, actions: Actions) -> None:
        self._session = session
        self._actions = actions

    async def offer(
        self, params: types.CodeActionParams
    ) -> Sequence[types.CodeAction | types.Command]:
        """The actions, in the form that the client takes."""
        actions = await self._actions.offer(params)
        if self._session.client_can("text_document.code_action.code_action_literal_support"):
            return actions
        return [
            types.Command(each.title, APPLY, arguments=[JSON.unstructure(each)]) for each in actions
        ]

    async def apply(self, sent: Any) -> None:
        action = await self._actions.resolve(JSON.structure(sent, types.CodeAction))
        if action.edit:
            params = types.ApplyWorkspaceEditParams(action.edit, action.title)
            await self._session.server.workspace_apply_edit_async(params)
