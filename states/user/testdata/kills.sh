# Kills each shadow tool at each call that changes a file, and gosalt with it. The next run must leave the
# machine as a run without a kill does. The argument is how many calls of one kind to try at most.
set -eu
most=$1
files='passwd shadow group gshadow subuid subgid'
mkdir -p /srv/kills/formulas /etc/skel/deep
cd /srv/kills
: >gosalt.yml
echo text >/etc/skel/deep/file
ln -s deep/file /etc/skel/link

cat >killer <<'END'
#!/bin/sh
read -r call count </srv/kills/when 2>/dev/null || exec "$(PATH=/usr/sbin:/usr/bin command -v "${0##*/}")" "$@"
strace -o /dev/null -e "inject=$call:signal=KILL:when=$count" "$(PATH=/usr/sbin:/usr/bin command -v "${0##*/}")" "$@"
status=$?
[ $status = 137 ] || exit $status
rm /srv/kills/when
[ $((count % 2)) = 0 ] && kill -KILL $$
kill -KILL $PPID
END
chmod 755 killer
for tool in useradd usermod userdel groupadd groupmod groupdel gpasswd chpasswd chage; do
	ln -s /srv/kills/killer /usr/local/sbin/$tool
done

machine() {
	(cd /etc && grep '' $files && stat -c '%n %u %g %a' $files && ls | grep -E '^(passwd|g?shadow|group|sub.id)[.+]') || :
	find /srv/homes -printf '%p %y %U %G %m %l\n' -type f -exec cat {} \; 2>/dev/null | sort
}

try() {
	echo "$1" >formulas/main.sls
	rm -rf before && mkdir before
	(cd /etc && cp -a $files /srv/kills/before)
	[ ! -e /srv/homes ] || cp -a /srv/homes before
	gosalt apply main >log
	machine >want
	for call in /^link /^rename /^unlink /^mkdir /chown /chmod; do
		for count in $(seq "$most"); do
			rm -rf /srv/homes
			(cd before && cp -a $files /etc && { [ ! -e homes ] || cp -a homes /srv; })
			echo "$call $count" >when
			gosalt apply main >log 2>&1 || :
			[ ! -e when ] || { rm when && break; }
			# Its process ID has been used again.
			[ ! -e /etc/passwd.lock ] || { rm /etc/passwd.lock && printf '1\0' >/etc/passwd.lock; }
			{ gosalt apply main && gosalt apply main --exit-code && machine | diff want -; } >log 2>&1 ||
				{ echo "$1: killed at $call $count" && cat log && exit 1; }
			echo killed
		done
	done
}

try 'team: {group.present: [gid: 4000, members: [daemon]]}'
try 'ann: {user.present: [home: /srv/homes/ann, groups: [team], password: $6$a$b, maxdays: 9]}'
try 'ann: {user.present: [uid: 4001, allow_uid_change: true, groups: [adm]]}'
try 'ann: {group.present: [gid: 4001]}'
try 'ann: {user.absent: [purge: true]}'
try 'team: group.absent'
