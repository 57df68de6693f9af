# Fedora links dynamically. Elsewhere the default is static programs, for initrds and old userlands.
%if 0%{?fedora} || 0%{?rhel}
%bcond_with static
%else
%bcond_without static
%endif
%bcond_without check

# What Debian's rpm lacks.
%{!?_unitdir:%global _unitdir %{_prefix}/lib/systemd/system}
%{!?_udevrulesdir:%global _udevrulesdir %{_prefix}/lib/udev/rules.d}
%{!?bash_completions_dir:%global bash_completions_dir %{_datadir}/bash-completion/completions}
%if %{undefined cmake_build}
%global cmake cmake -B rpm-build -DCMAKE_INSTALL_PREFIX=%{_prefix}
%global cmake_build cmake --build rpm-build %{?_smp_mflags}
%global cmake_install DESTDIR=%{buildroot} cmake --install rpm-build --strip
# Its script for manuals needs bash, but asks for sh.
%global __brp_compress /bin/bash %{_rpmconfigdir}/brp-compress %{_prefix}
%endif

%global dracutdir %{_prefix}/lib/dracut/modules.d
%global osrdir %{_sysconfdir}/comoonics/bootimage

Name:           sharedroot-scsi
Version:        0.1.0
Release:        1%{?dist}
Summary:        SCSI reservation fencing for clusters with a shared root
License:        MIT
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  boost-devel
BuildRequires:  cmake >= 3.20
BuildRequires:  fmt-devel
BuildRequires:  gcc-c++
BuildRequires:  json-devel
BuildRequires:  libarchive-devel
BuildRequires:  libxml2-devel
BuildRequires:  pcre2-devel
BuildRequires:  sg3_utils-devel
BuildRequires:  systemd-rpm-macros

%description
Registers a node on its cluster's shared disks, and fences a failed node by
removing its SCSI-3 persistent reservation key. Success means that every disk
was read back afterwards. This package installs beside the stock agent.

%package fence-agent
Summary:        The sharedroot-scsi agent under the stock agent's names
BuildArch:      noarch
Requires:       %{name} = %{version}-%{release}
Conflicts:      fence-agents-scsi
Conflicts:      fence-agents-mpath
Provides:       fence-agents-scsi
Provides:       fence-agents-mpath

%description fence-agent
Links that make the agent of sharedroot-scsi answer as fence_scsi, fence_mpath
and their watchdog checks, in place of the stock ones.

%package dracut
Summary:        Registration on reserved disks in a dracut image
BuildArch:      noarch
Requires:       %{name} = %{version}-%{release}
Requires:       dracut

%description dracut
A dracut module that registers a node before its root file system is mounted,
and keeps the fence agent in memory for when that root is frozen.

%package comoonics
Summary:        Registration on reserved disks in an Open-Sharedroot image
BuildArch:      noarch
Requires:       %{name} = %{version}-%{release}
Requires:       comoonics-bootimage

%description comoonics
Hooks for the classic boot image of Open-Sharedroot that register a node before
its root file system is mounted.

%package sysvinit
Summary:        SysV init script for scsi_reserve
BuildArch:      noarch
Requires:       %{name} = %{version}-%{release}
Requires(post): /sbin/chkconfig
Requires(preun): /sbin/chkconfig

%description sysvinit
Registers a node between the starts of cman and clvmd, on systems without
systemd.

%prep
%autosetup

%build
%cmake -DBUILD_TESTING=OFF -DSHAREDROOT_WERROR=OFF -DSHAREDROOT_STATIC=%{with static} \
    -DCMAKE_INSTALL_SBINDIR=%{_sbindir} -DCMAKE_INSTALL_LIBEXECDIR=%{_libexecdir} \
    -DSHAREDROOT_INIT_DIR=%{_initddir} -DSHAREDROOT_SYSTEMD_DIR=%{_unitdir} \
    -DSHAREDROOT_UDEV_DIR=%{_udevrulesdir} -DSHAREDROOT_DRACUT_DIR=%{dracutdir}
%cmake_build

%install
%cmake_install

%if %{with check}
%check
# What can be tried without a disk.
%{buildroot}%{_sbindir}/fence_scsi -o metadata | grep -q '<resource-agent name="fence_scsi"'
test "$(%{buildroot}%{_sbindir}/scsi_reserve --version)" = %{version}
%endif

# No scriptlet restarts anything or rebuilds an initrd: an upgrade leaves every registration alone.
%if %{defined systemd_post}
%post
%systemd_post scsi_reserve.service

%preun
%systemd_preun scsi_reserve.service

%postun
%systemd_postun scsi_reserve.service
%endif

%post sysvinit
/sbin/chkconfig --add scsi_reserve || :

%preun sysvinit
if [ "$1" = 0 ]; then
    /sbin/chkconfig --del scsi_reserve || :
fi

%files
%license LICENSE
%doc docs/*.md
%{_bindir}/recovery_plan
%{_sbindir}/fence_scsi_sharedroot
%{_sbindir}/scsi_reserve
%{_sbindir}/scsi_reserve_chroot
%{_libexecdir}/%{name}/
%dir %{_datadir}/%{name}
%{_datadir}/%{name}/cluster.sysconfig
%{_datadir}/%{name}/gate.sh
%{_unitdir}/scsi_reserve.service
%{_udevrulesdir}/59-scsi-reserve.rules
%{bash_completions_dir}/scsi_reserve
%{_mandir}/man8/fence_scsi_sharedroot.8*
%{_mandir}/man8/recovery_plan.8*
%{_mandir}/man8/scsi_reserve*.8*

%files fence-agent
%{_sbindir}/fence_mpath
%{_sbindir}/fence_scsi
%{_sbindir}/fence_scsi_test
%{_datadir}/cluster/
%{bash_completions_dir}/fence_scsi
%{_mandir}/man8/fence_mpath.8*
%{_mandir}/man8/fence_scsi.8*
%{_mandir}/man8/fence_scsi_test.8*

%files dracut
%config(noreplace) %{_sysconfdir}/dracut.conf.d/scsi-reserve.conf
%{dracutdir}/50scsi-reserve/

%files comoonics
%config(noreplace) %{osrdir}/files.initrd.d/scsi-reserve.list
%config(noreplace) %{osrdir}/post.mkinitrd.d/50-scsi-reserve.sh
%{_datadir}/%{name}/comoonics-steps.sh

%files sysvinit
%{_initddir}/scsi_reserve

%changelog
* Sat Jan 02 2027 The sharedroot-scsi contributors - 0.1.0-1
- First package
